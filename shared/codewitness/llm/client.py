"""The client for any OpenAI-compatible server: bounded retries, a deadline for each, and a step for each attempt."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from codewitness.answer import Steps
from codewitness.errors import ModelError
from codewitness.llm.replies import Message, Reply, parse_reply, server_message
from codewitness.llm.waiting import wait_for
from codewitness.runtime.openai_client import Endpoint
from codewitness.settings import Settings

_OPENAI_URL = "https://api.openai.com/v1"
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 20.0
_OTHER_TOKEN_PARAMETER = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


class ToolsUnsupported(ModelError):
    """The server refuses requests that offer tools."""


class OutOfTime(ModelError):
    """The caller's deadline passed before the model replied."""


class _Passing(ModelError):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class _Adapted(ModelError):
    """The server refused a parameter, and the next request will do without it."""


class Model:
    """The model that the settings name. It remembers which parameters its server refused."""

    def __init__(self, settings: Settings, steps: Steps) -> None:
        self.settings = settings
        self.steps = steps
        self._endpoint = _endpoint_of(settings)
        self._server = f"The model server at {self._endpoint.address}"
        self._token_parameter: str = settings.llm_token_parameter
        self._sends_temperature = True

    def chat(
        self, purpose: str, messages: Sequence[Message], tools: Sequence[Message] = (), deadline: float = math.inf
    ) -> Reply:
        """As `achat`, for callers with no event loop."""
        return wait_for(self.achat(purpose, messages, tools, deadline))

    async def achat(
        self, purpose: str, messages: Sequence[Message], tools: Sequence[Message] = (), deadline: float = math.inf
    ) -> Reply:
        """One reply, or a `ModelError` that says what to do. `deadline` is a time of `time.monotonic()`."""
        failures = 0
        while True:
            try:
                return await self._attempt(purpose, messages, tools, deadline)
            except _Adapted:
                continue
            except _Passing as failure:
                wait = min(_FIRST_WAIT * 2**failures, _LONGEST_WAIT) if failure.wait is None else failure.wait
                failures += 1
                if failures > self.settings.llm_retries or wait > _LONGEST_WAIT or time.monotonic() + wait > deadline:
                    attempts = "1 attempt" if failures == 1 else f"{failures} attempts"
                    raise ModelError(f"{failure} Gave up after {attempts}.") from None
            await asyncio.sleep(wait)

    async def _attempt(
        self, purpose: str, messages: Sequence[Message], tools: Sequence[Message], deadline: float
    ) -> Reply:
        body: dict[str, Any] = {
            "model": self.settings.llm_model,
            "messages": list(messages),
            self._token_parameter: self.settings.llm_max_tokens,
            **({"temperature": 0} if self._sends_temperature else {}),
            **({"tools": list(tools)} if tools else {}),
        }
        unanswered = {"reply": None, "prompt_tokens": None, "completion_tokens": None}
        with self.steps.step("model", purpose=purpose, model=body["model"], messages=list(messages)) as step:
            step.update(unanswered)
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
                step["tool_calls"] = msgspec.to_builtins(reply.tool_calls)
            if not (reply.text or reply.tool_calls):
                raise cut_short(self.settings) if reply.is_cut else _Passing(f"{self._server} sent an empty reply.")
            return reply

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
            response = error.response
            raise self._refusal(
                body, response.status_code, response.text, response.headers.get("retry-after")
            ) from None
        except openai.APIError as error:
            raise _Passing(
                f"{self._server} cannot be reached: {self._quote(str(error.__cause__ or '') or str(error))}. "
                "Check that it runs, and CODEWITNESS_LLM_BASE_URL."
            ) from None
        return self._redact(data.decode("utf-8-sig", "replace"))

    def _refusal(self, body: dict[str, Any], status: int, text: str, retry_after: str | None) -> ModelError:
        if status == 401:
            # Its message is left out, because servers quote parts of the key in it.
            return ModelError(f"{self._server} did not accept the key (HTTP 401). Check CODEWITNESS_LLM_API_KEY.")
        said = f"{self._server} answered HTTP {status}: {self._quote(text)}."
        if "tools" in body and status in (400, 404, 422, 500, 501) and re.search(r"(?i)\btool", text):
            return ToolsUnsupported(said)
        if status in (400, 422) and self._adapt(text):
            return _Adapted(said)
        if status == 429:
            return _Passing(f"{said} It is limiting requests, so ask again later.", _seconds(retry_after))
        if status == 408 or status >= 500:
            return _Passing(said, _seconds(retry_after))
        if re.search(r"(?i)context.(size|length|window)", text):
            return ModelError(f"{said} Give the model a longer context, or lower CODEWITNESS_FEW_SHOT_COUNT.")
        return ModelError(f"{said} Check CODEWITNESS_LLM_MODEL and CODEWITNESS_LLM_BASE_URL.")

    def _adapt(self, complaint: str) -> bool:
        """Change the parameter that a complaint names. Each is changed once at most."""
        if self._sends_temperature and "temperature" in complaint:
            self._sends_temperature = False
            return True
        if self._token_parameter == self.settings.llm_token_parameter and self._token_parameter in complaint:
            self._token_parameter = _OTHER_TOKEN_PARAMETER[self._token_parameter]
            return True
        return False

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


def cut_short(settings: Settings) -> ModelError:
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
    url = (settings.llm_base_url or _OPENAI_URL).rstrip("/").removesuffix("/chat/completions")
    return Endpoint(url, settings.llm_api_key, "CODEWITNESS_LLM")


def _seconds(retry_after: str | None) -> float | None:
    return float(retry_after) if retry_after and re.fullmatch(r"\d+(\.\d+)?", retry_after, re.ASCII) else None
