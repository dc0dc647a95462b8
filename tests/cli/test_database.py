import sqlite3
import subprocess
from contextlib import closing

import pytest

from codewitness.records import projects
from codewitness.records.callers import Caller
from tests.service.harness import COMMAND
from tests.support import eventually, write_tree


def test_a_restore_without_the_secret_key_is_reported(cli, witness, tmp_path):
    projects.create(witness.backends.db, Caller("admin"), "app", "/app", webhook_secret="a webhook secret")
    assert "secret.key" in cli("backup", tmp_path / "copy.db").stdout
    elsewhere = {"CODEWITNESS_HOME": str(tmp_path / "other"), "CODEWITNESS_EMBEDDINGS": "false"}
    restored = cli("restore", tmp_path / "copy.db", **elsewhere)
    assert "intact" in restored.stdout and "app cannot be decrypted" in restored.stderr
    components = cli.json("doctor", status=1, **elsewhere)["components"]
    assert [each["component"] for each in components if each["status"] == "down"] == ["secrets"]


@pytest.mark.slow
def test_a_question_that_gets_sigterm_leaves_its_event(cli, witness, tmp_path):
    witness.index(write_tree(tmp_path / "app", "--- a.py\ndef f(): pass\n"))
    asking = subprocess.Popen([*COMMAND, "ask", "who calls f?"], env=cli.environment)
    with closing(sqlite3.connect(witness.settings.home / "records.db")) as database:
        eventually(lambda: database.execute("SELECT 1 FROM job_snapshots").fetchall())
        asking.terminate()
        asking.wait()
        assert database.execute("SELECT summary FROM audit_events WHERE kind = 'question'").fetchall() == [
            ("who calls f?",)
        ]
