"""The model path against real llama.cpp. SmolLM2-135M is too small to write Cypher, so this tests how that ends."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
import requests

from codewitness import Codewitness, ModelError
from codewitness.answer import Steps
from codewitness.llm.client import Model
from tests.answering.helpers import steps
from tests.support import eventually

ROOT = Path(os.environ.get("CODEWITNESS_TEST_LLAMA_DIR", Path(tempfile.gettempdir(), "codewitness-llama")))
KEY = "key-for-this-test"

pytestmark = [
    pytest.mark.llama,
    pytest.mark.timeout(900),
    pytest.mark.skipif(
        os.environ.get("CODEWITNESS_TEST_LLAMA") != "1",
        reason="run tests/llm/setup_llama.sh, then set CODEWITNESS_TEST_LLAMA=1",
    ),
]


@pytest.fixture(scope="module")
def llama(depot):
    """Settings that point at a running llama-server."""
    assert (ROOT / "model.gguf").exists(), "run tests/llm/setup_llama.sh first"
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c 8192 -np 1 -t 1 --no-ui --offline".split()
    command = [ROOT / "server/bin/llama-server", "-m", ROOT / "model.gguf", *options]
    with (ROOT / "server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:

        def is_ready():
            assert server.poll() is None, f"llama-server ended; see {log.name}"
            try:
                return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
            except requests.RequestException:
                return False

        try:
            eventually(is_ready)
            url = f"http://127.0.0.1:{port}/v1"
            yield depot.replace(
                llm_model="smollm2", llm_base_url=url, llm_api_key=KEY, llm_timeout=400, agent_timeout=800
            )
        finally:
            server.kill()


def chat(settings, text):
    return Model(settings, Steps()).chat("generate", [{"role": "user", "content": text}])


@pytest.mark.parametrize("parameter", ["max_tokens", "max_completion_tokens"])
def test_the_server_answers_counts_tokens_and_keeps_the_cap(llama, parameter):
    settings = llama.replace(llm_token_parameter=parameter, llm_max_tokens=12)
    assert "Paris" in chat(settings, "What is the capital of France?").text
    story = chat(settings, "Tell me a long story.")
    assert story.is_cut and story.completion_tokens == 12 and story.prompt_tokens > 0


def test_a_wrong_key_and_a_long_prompt_get_advice(llama):
    with pytest.raises(ModelError, match="CODEWITNESS_LLM_API_KEY"):
        chat(llama.replace(llm_api_key="another-key"), "Hello")
    with pytest.raises(ModelError, match="longer context"):
        chat(llama, "word " * 9000)


@pytest.mark.parametrize("question", ["Which functions have a name that rhymes with note?", "How does booking work?"])
def test_whatever_the_model_writes_ends_in_a_record_and_changes_nothing(llama, question):
    with Codewitness(llama, llm_max_tokens=200, max_repairs=1) as witness:
        before = list(witness.export("depot"))
        try:
            record = witness.ask(question, projects="depot")
        except ModelError as error:
            assert "CODEWITNESS_LLM_MAX_TOKENS" in str(error)
            record = error.record
        assert list(witness.export("depot")) == before
    for step in steps(record, "model"):
        print(step["purpose"], step["prompt_tokens"], step["finish_reason"], repr(step["reply"]))
        assert step["reply"] and step["prompt_tokens"] > 0
    print(record.status, record.outcome, record.answer or record.error)
    assert steps(record, "model") and KEY not in repr(record)
    assert record.outcome != "answered" or steps(record, "gate")[-1]["verdict"] != "reject"
