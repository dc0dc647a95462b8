import json
import subprocess

import pytest

from tests.service.harness import COMMAND

QUESTION = "how many classes are there?"


def ask(cli, data):
    environment = cli.environment | {"PYTHONIOENCODING": "utf-8:strict"}
    done = subprocess.run([*COMMAND, "ask", "--json"], env=environment, input=data, capture_output=True)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_piped_question_may_have_a_byte_order_mark(shop_cli, encoding):
    status, record = ask(shop_cli, f"{QUESTION}\r\n".encode(encoding))
    assert (status, record["question"]) == (0, QUESTION)


def test_piped_bytes_that_are_not_text_are_refused(cli):
    status, document = ask(cli, bytes(range(256)))
    assert (status, document["error"]["code"]) == (2, "invalid_input")
