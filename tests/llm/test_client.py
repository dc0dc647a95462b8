import json
import socket

import pytest

from codewitness.answer import Steps
from codewitness.errors import ModelError
from codewitness.llm.backoff import backoff, wait_asked_for
from codewitness.llm.client import ContextOverflow, Model
from codewitness.settings import Settings
from tests.llm.server import ModelServer, Response, calls, fails, says, stalls

HELLO = [{"role": "user", "content": "hello"}]
KEY = "sk-not-a-real-key"


@pytest.fixture
def connect(model_server):
    return lambda **changes: Model(model_server.configure(Settings(), **changes), Steps())


def test_a_reply_is_recorded_with_its_prompt_and_tokens(model_server, connect):
    model_server.script(says("<think>hm</think>hi\x00", tokens=(7, 2), reasoning="unused"))
    model = connect(llm_api_key=KEY)
    assert model.chat("generate", HELLO).text == "hi"
    (request,), (step,) = model_server.requests, model.steps.items
    assert request.path == "/v1/chat/completions"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert request.body == {"model": "scripted", "messages": HELLO, "max_tokens": 8192, "temperature": 0}
    expected = {"stage": "model", "messages": HELLO, "reply": "<think>hm</think>hi", "prompt_tokens": 7}
    assert expected.items() <= step.items()


def test_content_may_come_in_parts_and_without_usage(model_server, connect):
    model_server.script(says([{"type": "thinking", "thinking": []}, {"type": "text", "text": "hi"}], tokens=None))
    assert connect().chat("generate", HELLO).text == "hi"


def test_the_variables_of_other_programs_are_never_sent(model_server, connect, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nauthorization: Bearer ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", model_server.url + "/ambient")
    model_server.script("hi")
    connect().chat("generate", HELLO)
    assert "ambient" not in repr(model_server.requests)


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"llm_model": None}, "CODEWITNESS_LLM_MODEL"),
        ({"llm_base_url": None}, "OPENAI_API_KEY is never read"),
        ({"llm_base_url": "localhost:11434"}, "http or https URL"),
        ({"llm_base_url": "http://localhost:port/v1"}, "http or https URL"),
        ({"llm_api_key": "sk-\u2026"}, "Copy the key again"),
    ],
)
def test_unusable_settings_are_refused_before_anything_is_sent(connect, monkeypatch, changes, advice):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    with pytest.raises(ModelError, match=advice):
        connect(**changes)


def test_the_endpoint_may_be_given_for_the_base_url(model_server, connect):
    model_server.script("hi")
    connect(llm_base_url=model_server.url + "/chat/completions/").chat("generate", HELLO)
    assert model_server.requests[0].path == "/v1/chat/completions"


def test_refused_parameters_are_changed_and_remembered(model_server, connect):
    model_server.script(
        fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        fails(400, "Unsupported value: 'temperature' does not support 0 with this model."),
        "one",
        "two",
    )
    model = connect(llm_retries=0)
    assert [model.chat("generate", HELLO).text for _ in range(2)] == ["one", "two"]
    assert model_server.requests[3].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_the_token_parameter_is_swapped_only_once(model_server, connect):
    model_server.script(*[fails(400, "Neither max_tokens nor max_completion_tokens will do.")] * 5)
    with pytest.raises(ModelError, match="HTTP 400"):
        connect(llm_token_parameter="max_completion_tokens").chat("generate", HELLO)
    assert ["max_tokens" in request.body for request in model_server.requests] == [False, True]


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 8192. This model supports at most 4096 completion tokens.",
        "This model's maximum context length is 8192 tokens. You requested 9000 (808 in the messages, "
        "8192 in the completion).",
    ],
)
def test_a_token_limit_above_the_servers_is_left_to_the_server(model_server, connect, complaint):
    model_server.script(fails(400, complaint), "hi")
    assert connect(llm_retries=0).chat("generate", HELLO).text == "hi"
    assert model_server.requests[1].body.keys() == {"model", "messages", "temperature"}


def test_reasoning_is_switched_off_only_where_tools_need_that(model_server, connect):
    refusal = "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'."
    model_server.script(fails(400, refusal), fails(400, "tool_choice is not supported"), "one", "two")
    model = connect(llm_retries=0)
    model.chat("agent", HELLO, [{"type": "function"}], may_call=False)
    model.chat("generate", HELLO)
    sent = [(each.body.get("reasoning_effort"), each.body.get("tool_choice")) for each in model_server.requests]
    assert sent == [(None, "none"), ("none", "none"), ("none", None), (None, None)]


def test_what_a_server_wants_back_is_sent_and_not_recorded(model_server, connect):
    first, signature = calls(("grep", {}), reasoning_content=""), {"google": {"thought_signature": "opaque"}}
    first.body["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature
    model_server.script(first, "done")
    model = connect()
    model.chat("agent", [*HELLO, model.chat("agent", HELLO).as_message()])
    repeated = model_server.requests[1].body["messages"][1]
    assert (repeated["reasoning_content"], repeated["tool_calls"][0]["extra_content"]) == ("", signature)
    assert "opaque" not in json.dumps(model.steps.items)


def test_azure_gets_its_version_and_its_own_header(model_server, connect):
    model_server.script("hi")
    url = f"{model_server.url}/deployments/mine/chat/completions?api-version=2024-10-21"
    connect(llm_base_url=url, llm_api_key=KEY).chat("generate", HELLO)
    (request,) = model_server.requests
    assert request.path == "/v1/deployments/mine/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == KEY


def test_a_prompt_that_ollama_cut_is_an_error(model_server, connect):
    long = [{"role": "user", "content": "word " * 5000}]
    model_server.script(*[says("hi", tokens=(read, 1), fingerprint="fp_ollama") for read in (5010, 4096)])
    assert connect().chat("generate", long).text == "hi"
    with pytest.raises(ContextOverflow, match="OLLAMA_CONTEXT_LENGTH"):
        connect().chat("generate", long)


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says():
    assert wait_asked_for({"retry-after": "40", "retry-after-ms": "1500"}, "") == 1.5
    assert wait_asked_for({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, "") == 0
    assert wait_asked_for({}, '[{"error": {"details": [{"retryDelay": "37s"}]}}]') == 37
    assert wait_asked_for({"retry-after": "soon"}, "") is None
    assert backoff(0, True) + backoff(1, True) >= 45 and backoff(99, True) == 60


def test_a_passing_failure_is_tried_again_and_each_attempt_is_a_step(model_server, connect):
    model_server.script(fails(429), fails(503), "hi")
    model = connect()
    assert model.chat("generate", HELLO).text == "hi"
    assert [("error" in step, step["reply"]) for step in model.steps.items] == [
        (True, None),
        (True, None),
        (False, "hi"),
    ]


@pytest.mark.parametrize(
    ("reply", "attempts", "message"),
    [
        (fails(429, "Slow down."), 2, "Slow down.*limiting requests"),
        (fails(429, headers={"Retry-After": "3600"}), 1, "limiting requests"),
        (fails(429, "insufficient_quota"), 1, "credit is used up"),
        (says("MATCH", finish_reason="error"), 2, "failed while it wrote"),
        (says(None, finish_reason="content_filter"), 1, "content filter"),
        (fails(500), 2, "HTTP 500"),
        (fails(401), 1, "CODEWITNESS_LLM_API_KEY"),
        (fails(404, "model 'x' not found"), 1, "not found.*CODEWITNESS_LLM_MODEL"),
        (fails(400, "request exceeds the available context size"), 1, "longer context"),
        (fails(307, headers={"Location": "/elsewhere"}), 1, "HTTP 307"),
        (Response("<html>Welcome</html>", headers={"Content-Type": "text/html"}), 2, "no chat completion.*Welcome"),
        (Response({"choices": []}), 2, "no chat completion"),
        (says(None), 2, "empty reply"),
        (says("<think>and so on", finish_reason="length"), 1, "CODEWITNESS_LLM_MAX_TOKENS"),
    ],
)
def test_a_failing_server_gives_a_clear_error_after_bounded_attempts(model_server, connect, reply, attempts, message):
    model_server.script(*[reply] * 5)
    with pytest.raises(ModelError, match=message):
        connect(llm_retries=1).chat("generate", HELLO)
    assert len(model_server.requests) == attempts


def test_a_reply_that_never_ends_meets_the_timeout(model_server, connect):
    model_server.script(stalls())
    with pytest.raises(ModelError, match="CODEWITNESS_LLM_TIMEOUT"):
        connect(llm_timeout=0.3, llm_retries=0).chat("generate", HELLO)


def test_a_server_that_is_down_is_named_without_its_password(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match=f"at http://{address} cannot be reached"):
            connect(llm_base_url=f"http://me:secret@{address}", llm_retries=0).chat("generate", HELLO)


@pytest.mark.parametrize("echo", [fails(401, f"Bad key {KEY[:9]}***"), fails(403, f"{KEY} is banned"), Response(KEY)])
def test_a_key_that_the_server_echoes_shows_in_no_step_or_error(model_server, connect, echo):
    model_server.script(echo)
    model = connect(llm_api_key=KEY, llm_retries=0)
    with pytest.raises(ModelError) as raised:
        model.chat("generate", HELLO)
    assert KEY[:9] not in str(raised.value) + json.dumps(model.steps.items)


def test_a_short_key_is_hidden_in_errors_and_garbles_no_reply(model_server, connect):
    model_server.script("a test reply", fails(403, "The key test is banned."))
    model = connect(llm_api_key="test")
    assert model.chat("generate", HELLO).text == "a test reply"
    with pytest.raises(ModelError, match=r"key \*\*\* is"):
        model.chat("generate", HELLO)


def test_a_local_server_is_not_called_through_a_proxy(model_server, connect, monkeypatch):
    with ModelServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        model_server.script("hi")
        assert connect().chat("generate", HELLO).text == "hi"
        assert proxy.requests == []
