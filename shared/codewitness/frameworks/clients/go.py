"""net/http and resty."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.clients.reader import Sent, base_set_elsewhere, method_of, sent
from codewitness.frameworks.outside.provenance import calls_behind, described
from codewitness.frameworks.outside.spelling import literal, spelled, under
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.facts import Op
from codewitness.graph.ports import Blank, Text
from codewitness.resolve.model import File

_SENDERS = {name: name for name in ("Get", "Head", "Post", "Put", "Patch", "Delete")} | {"PostForm": "POST"}
_MAKERS = frozenset({"NewRequest", "NewRequestWithContext"})
_STANDARD = re.compile(r"net/http(\.(Default)?Client)?|\S*/otelhttp(\.DefaultClient)?")


def read(file: File) -> Iterator[Sent]:
    for call in calls_in(file, _SENDERS.keys() | _MAKERS):
        given, source = call.arguments, described(call.receiver)
        if call.method in _MAKERS:
            if source == "net/http" and len(given) > 2:
                yield sent(call, method_of(given[-3]), spelled(given[-2]))
        elif given and _STANDARD.fullmatch(source):
            yield sent(call, _SENDERS[call.method], spelled(given[int("otelhttp" in source and len(given) > 1)]))
        elif given and "/resty" in source and re.search(r"\.(R|NewRequest|Request)\b", source):
            yield sent(call, _SENDERS[call.method], _under_resty(call.receiver, spelled(given[0])))
    yield from _literals(file)


def _literals(file: File) -> Iterator[Sent]:
    """`http.Request{Method: ..., URL: ...}`. One with neither only carries headers or a context."""
    for made in (Term(file, at) for at in file.facts.calls_by_name.get("Request", ())):
        method, url = made.argument(None, "Method"), made.argument(None, "URL")
        if (method or url) and made.op == Op.NEW and "net/http.Request" in made.callee_names():
            source = url.origin() if url else made
            given = source.part(1) if source.method in ("Parse", "ParseRequestURI") else source.entry("Path") or url
            yield sent(made, method_of(method), spelled(given) if given else (Blank(),))


def _under_resty(client: Term, url: Text) -> Text:
    for made in calls_behind(client):
        if made.method in ("SetBaseURL", "SetHostURL"):
            return under(spelled(made.argument(0)), url)
    return under(base_set_elsewhere(client), url) if literal(url).startswith("/") else url
