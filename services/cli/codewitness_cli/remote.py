"""Asks a team's server over its REST API, with the same methods as `Codewitness`."""

from __future__ import annotations

import http.client
import json
import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import msgspec

from codewitness.answer import Limit, Record
from codewitness.errors import CodewitnessError, InvalidSettings, StoreUnavailable, error_for
from codewitness.runtime.proxies import may_use_proxy
from codewitness.text.redaction import redact

_WAIT_SECONDS = 30


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the key to wherever it points."""

    def redirect_request(self, *_args: Any, **_options: Any) -> None:
        return None


class Remote:
    def __init__(self, url: str, key: str | None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InvalidSettings("The server's URL must begin with http:// or https://.")
        if not (key and key.isascii() and key.isprintable()):
            raise InvalidSettings("Set CODEWITNESS_API_KEY to a key of that server.")
        self._url = url.rstrip("/")
        self._headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            "Prefer": f"wait={_WAIT_SECONDS}",
        }

    def ask(self, question: str, *, projects: Sequence[str] = (), limit: Limit | None = None) -> Record:
        return self._record("POST", "/api/query", {"question": question, "projects": projects, "limit": limit})

    def cypher(
        self,
        query: str,
        *,
        parameters: Mapping[str, Any] | None = None,
        projects: Sequence[str] = (),
        limit: Limit | None = None,
    ) -> Record:
        body = {"cypher": query, "parameters": parameters, "projects": projects, "limit": limit}
        return self._record("POST", "/api/query", body)

    def search(self, text: str, *, limit: Limit = 10, projects: Sequence[str] = ()) -> Record:
        return self._record("POST", "/api/query", {"search": text, "limit": limit, "projects": projects})

    def analyse(self, name: str, /, *, projects: Sequence[str] = (), **arguments: Any) -> Record:
        texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in arguments.items()}
        query = urlencode({**texts, "project": projects}, doseq=True, errors="replace")
        return self._record("GET", f"/api/analysis/{_segment(name)}?{query}")

    def replay(self, record_id: str, *, latest: bool = False, limit: Limit | None = None) -> Record:
        query = urlencode({"latest": json.dumps(latest), **({"limit": limit} if limit else {})})
        return self._record("POST", f"/api/query/{_segment(record_id)}/replay?{query}")

    def record(self, record_id: str) -> Record:
        return self._record("GET", f"/api/query/{_segment(record_id)}")

    def commits(self) -> dict[str, str | None]:
        return {project["name"]: project["commit"] for project in self._call("GET", "/api/projects")["items"]}

    def _record(self, method: str, path: str, body: Any = None) -> Record:
        document = self._call(method, path, body)
        while document.get("status") in ("queued", "running"):
            time.sleep(0.2)
            document = self._call("GET", f"/api/query/{_segment(document['id'])}")
        try:
            return msgspec.convert(document, Record).or_raise()
        except msgspec.ValidationError:
            raise self._stranger() from None

    def _call(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        data = None if body is None else json.dumps(body).encode()
        request = Request(self._url + path, data, self._headers, method=method)
        proxies = ProxyHandler(None if may_use_proxy(self._url) else {})
        try:
            with build_opener(_NoRedirects, proxies).open(request, timeout=2 * _WAIT_SECONDS) as response:
                return msgspec.json.decode(response.read(), type=dict[str, Any])
        except HTTPError as refusal:
            with refusal:
                raise self._problem(refusal) from None
        except msgspec.DecodeError:
            raise self._stranger() from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise StoreUnavailable(redact(f"The server at {self._url} cannot be reached: {reason}.")) from None

    def _problem(self, refusal: HTTPError) -> CodewitnessError:
        try:
            problem = json.load(refusal)
            return error_for(problem["code"], problem["detail"])
        except (ValueError, KeyError, TypeError):
            return StoreUnavailable(redact(f"The server at {self._url} answered {refusal.code} {refusal.reason}."))

    def _stranger(self) -> CodewitnessError:
        return InvalidSettings(redact(f"What answers at {self._url} is not a codewitness server."))


def _segment(text: str) -> str:
    return quote(text, safe="", errors="replace")
