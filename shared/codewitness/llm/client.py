"""The client for any OpenAI-compatible server: bounded retries, a deadline for each, and a step for each attempt."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from codewitness.answer import Steps
from codewitness.errors import ModelError
from codewitness.llm.backoff import LONGEST_WAIT, backoff, wait_asked_for
from codewitness.llm.context import ContextWatch
from codewitness.llm.parameters import Parameters
from codewitness.llm.replies import Message, Reply, parse_reply, server_message, without_echoes
from codewitness.llm.waiting import wait_for
from codewitness.runtime.openai_client import Endpoint
from codewitness.settings import Settings

_OPENAI_URL = "https://api.openai.com/v1"
_OVERFLOW = re.compile(r"(?i)context.(size|length|window)|prompt is too long|input token count.*exceeds")
_ROOM = "Give the model a longer context, or lower CODEWITNESS_FEW_SHOT_COUNT."


class ToolsUnsupported(ModelError):
    """The server refuses requests that offer tools."""


class OutOfTime(ModelError):
    """The caller's deadline passed before the model replied."""


class ContextOverflow(ModelError):
    """The messages do not fit the model's context."""


class _Passing(ModelError):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, wait: float | None = None, *, is_rate_limited: bool = False) -> None:
        super().__init__(message)
        self.wait = wait
        self.is_rate_limited = is_rate_limited


class _Adapted(ModelError):
    """The server refused a parameter, and the next request will do without it."""


class Model:
    """The model that the settings name. It remembers which parameters its server refused."""

    def __init__(self, settings: Settings, steps: Steps) -> None:
        self.settings = settings
        self.steps = steps
        self._endpoint = _endpoint_of(settings)
        self._server = f"The model server at {self._endpoint.address}"
        self._parameters = Parameters(settings)
        self._context = ContextWatch()

    def chat(
        self,
        purpose: str,
        messages: Sequence[Message],
        tools: Sequence[Message] = (),
        deadline: float = math.inf,
        may_call: bool = True,
    ) -> Reply:
        """As `achat`, for callers with no event loop."""
        return wait_for(self.achat(purpose, messages, tools, deadline, may_call))

    async def achat(
        self,
        purpose: str,
        messages: Sequence[Message],
        tools: Sequence[Message] = (),
        deadline: float = math.inf,
        may_call: bool = True,
    ) -> Reply:
        """One reply, or a `ModelError` that says what to do. `deadline` is a time of `time.monotonic()`."""
        failures = 0
        while True:
            try:
                return await self._attempt(purpose, self._parameters.body(messages, tools, may_call), deadline)
            except _Adapted:
                continue
            except _Passing as failure:
                wait = backoff(failures, failure.is_rate_limited) if failure.wait is None else failure.wait
                failures += 1
                if failures > self.settings.llm_retries or wait > LONGEST_WAIT or time.monotonic() + wait > deadline:
                    attempts = "1 attempt" if failures == 1 else f"{failures} attempts"
                    raise ModelError(f"{failure} Gave up after {attempts}.") from None
            await asyncio.sleep(wait)

    async def _attempt(self, purpose: str, body: dict[str, Any], deadline: float) -> Reply:
        messages = [without_echoes(message) for message in body["messages"]]
        with self.steps.step("model", purpose=purpose, model=body["model"], messages=messages) as step:
            step.update(reply=None, prompt_tokens=None, completion_tokens=None)
            text = await self._post(body, deadline)
            try:
                reply = parse_reply(text)
            except ValueError:
                raise _Passing(
                    f"{self._server} sent something that is no chat completion: {self._quote(text)}. "
                    "Check CODEWITNESS_LLM_BASE_URL, which usually ends in /v1."
                ) from None
            step.update(
                reply=reply.content,
                finish_reason=reply.finish_reason,
                prompt_tokens=reply.prompt_tokens,
                completion_tokens=reply.completion_tokens,
            )
            if reply.tool_calls:
                step["tool_calls"] = [
                    {"id": call.id, "name": call.name, "arguments": call.arguments} for call in reply.tool_calls
                ]
            self._check(messages, reply)
            return reply

    def _check(self, messages: Sequence[Message], reply: Reply) -> None:
        if self._context.was_cut(messages, reply):
            raise ContextOverflow(
                f"{self._server} read only {reply.prompt_tokens} tokens of the prompt, and dropped the rest. "
                "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768."
            )
        if reply.has_failed:
            raise _Passing(f"{self._server} failed while it wrote its reply ({reply.finish_reason}).")
        if not (reply.text or reply.tool_calls):
            raise cut_short(reply, self.settings) if reply.is_cut else _Passing(f"{self._server} sent an empty reply.")

    async def _post(self, body: dict[str, Any], deadline: float) -> str:
        import openai

        client = self._endpoint.async_client()
        allowed = min(self.settings.llm_timeout, deadline - time.monotonic())
        try:
            # The library's own timeout is for each read, so a server that trickles would never meet it.
            async with client, asyncio.timeout(allowed):
                data = await client.post("/chat/completions", body=body, cast_to=bytes)
        except TimeoutError:
            if allowed < self.settings.llm_timeout:
                raise OutOfTime(f"{self._server} did not reply in the time that was left.") from None
            raise _Passing(
                f"{self._server} did not reply within {allowed:g} s. Raise CODEWITNESS_LLM_TIMEOUT if it is only slow."
            ) from None
        except openai.APIStatusError as error:
            raise self._refusal(body, error.status_code, error.response.text, error.response.headers) from None
        except openai.APIError as error:
            raise _Passing(
                f"{self._server} cannot be reached: {self._quote(str(error.__cause__ or '') or str(error))}. "
                "Check that it runs, and CODEWITNESS_LLM_BASE_URL."
            ) from None
        return self._redact(data.decode("utf-8-sig", "replace"))

    def _refusal(self, body: dict[str, Any], status: int, text: str, headers: Mapping[str, str]) -> ModelError:
        if status == 401:
            # Its message is left out, because servers quote parts of the key in it.
            return ModelError(f"{self._server} did not accept the key (HTTP 401). Check CODEWITNESS_LLM_API_KEY.")
        said = f"{self._server} answered HTTP {status}: {self._quote(text)}."
        if status in (400, 422) and self._parameters.adapt(body, text):
            return _Adapted(said)
        if status == 429 and "insufficient_quota" in text:
            return ModelError(f"{said} The account's credit is used up.")
        if status == 429:
            advice = "It is limiting requests, so ask again later."
            return _Passing(f"{said} {advice}", wait_asked_for(headers, text), is_rate_limited=True)
        if status == 413 or _OVERFLOW.search(text):
            return ContextOverflow(f"{said} {_ROOM}")
        if "tools" in body and status in (400, 404, 422, 500, 501) and re.search(r"(?i)\btool", text):
            return ToolsUnsupported(said)
        if status == 408 or status >= 500:
            return _Passing(said, wait_asked_for(headers, text))
        return ModelError(f"{said} Check CODEWITNESS_LLM_MODEL and CODEWITNESS_LLM_BASE_URL.")

    def _quote(self, text: str) -> str:
        """A server's words, made fit for an error."""
        message = self._redact(server_message(text))
        for secret in self._endpoint.secrets:
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        return repr(" ".join(message.split())[:300])

    def _redact(self, text: str) -> str:
        # Local servers take any key, and hiding a stand-in such as "test" would garble their replies.
        for secret in self._endpoint.secrets:
            text = text.replace(secret, "***") if len(secret) >= 8 else text
        return text


def cut_short(reply: Reply, settings: Settings) -> ModelError:
    if reply.finish_reason == "content_filter":
        return ModelError("The server's content filter stopped the model's reply. Ask in other words.")
    if reply.finish_reason == "model_length":
        return ContextOverflow(f"The model's context was full before it finished its reply. {_ROOM}")
    return ModelError(
        f"The model reached its limit of {settings.llm_max_tokens} tokens before it finished its reply. "
        "Raise CODEWITNESS_LLM_MAX_TOKENS: a model's reasoning counts toward it."
    )


def _endpoint_of(settings: Settings) -> Endpoint:
    """The server, once the settings are known to be enough to call it."""
    if not settings.llm_model:
        raise ModelError(
            "No model is set. Set CODEWITNESS_LLM_MODEL, and CODEWITNESS_LLM_BASE_URL for your own server."
        )
    if not (settings.llm_base_url or settings.llm_api_key):
        raise ModelError(
            "Set CODEWITNESS_LLM_BASE_URL for your own server, or CODEWITNESS_LLM_API_KEY for OpenAI. "
            "OPENAI_API_KEY is never read."
        )
    return Endpoint(settings.llm_base_url or _OPENAI_URL, settings.llm_api_key, "CODEWITNESS_LLM")
