"""The one way to a server that speaks OpenAI's protocol, for chat and for embeddings."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from codewitness.errors import ModelError
from codewitness.runtime.proxies import may_use_proxy

if TYPE_CHECKING:
    import openai


class Endpoint:
    """A server and its key. Nothing is taken from an `OPENAI_*` variable, and no redirect is followed."""

    def __init__(self, url: str, key: str | None, setting: str) -> None:
        """`setting` starts the names of the two settings, as `CODEWITNESS_LLM` does."""
        if not re.fullmatch(r"[!-~]*", key or ""):
            raise ModelError(f"{setting}_API_KEY holds a space or a character outside ASCII. Copy the key again.")
        if not _is_web_address(url):
            raise ModelError(f"{setting}_BASE_URL must be an http or https URL, such as http://localhost:11434/v1.")
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/embeddings")
        self._url, self._key = f"{parts.scheme}://{parts.netloc}{path}", key or "none"
        self._query = dict(parse_qsl(parts.query))
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        self.secrets = [secret for secret in (key, parts.password) if secret]

    def client(self, *, timeout: float, retries: int) -> openai.OpenAI:
        import openai

        return openai.OpenAI(**self._options(openai.DefaultHttpxClient), timeout=timeout, max_retries=retries)

    def async_client(self) -> openai.AsyncOpenAI:
        """Its caller keeps the deadline and does the retrying."""
        import openai

        return openai.AsyncOpenAI(**self._options(openai.DefaultAsyncHttpxClient), timeout=None, max_retries=0)

    def _options(self, http_client: type[Any]) -> dict[str, Any]:
        import openai

        try:
            transport = http_client(follow_redirects=False, trust_env=may_use_proxy(self._url))
        except (ImportError, OSError, ValueError) as error:
            raise ModelError(
                f"The server at {self.address} cannot be called ({type(error).__name__}). "
                "Check the proxy variables and SSL_CERT_FILE."
            ) from None
        headers = {**dict.fromkeys(_ambient_headers(), openai.omit), "Authorization": f"Bearer {self._key}"}
        if "api-version" in self._query:
            # Azure's dated API reads a key from this header, and only an Entra token from the other.
            headers["api-key"] = self._key
        return {
            "api_key": self._key,
            "base_url": self._url,
            "default_query": self._query,
            "default_headers": headers,
            "http_client": transport,
        }


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def _ambient_headers() -> list[str]:
    """The headers that the library would fill from the environment. They are meant for another program's server."""
    custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
    names = (*custom, "OpenAI-Organization", "OpenAI-Project")
    return [name for name in names if name.lower() not in ("", "authorization")]
