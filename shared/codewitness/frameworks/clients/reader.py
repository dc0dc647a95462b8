"""What the readers of all HTTP clients share."""

from __future__ import annotations

import re

from msgspec import Struct

from codewitness.frameworks.clients.testing.reader import functions_around
from codewitness.frameworks.outside.passing import Passed, place_of
from codewitness.frameworks.outside.provenance import class_around
from codewitness.frameworks.outside.spelling import spelled
from codewitness.frameworks.terms import Term
from codewitness.graph.facts import NAMING_OPS
from codewitness.graph.ports import Blank, Place, Text, concatenated

VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})
ANY_CLIENT = "any client"
"""Owns a base URL that is set for no client in particular."""
_BASE = "base"
_BROWSER_TESTS = re.compile(r"(^|/)(cypress|e2e)/")
_VARIABLE = re.compile(r"\{[^{}]*\}")


class Sent(Struct, array_like=True, frozen=True, tag=True):
    """A request as one file tells it, with the parameters of wrappers still blank."""

    place: Place
    url: Text
    method: Text
    is_test: bool
    within: tuple[str, ...] = ()
    """The keys of the functions around it, from the inside out."""


def sent(call: Term, method: str | Text, url: Text) -> Sent:
    is_test = call.file.policy.is_test_file(call.file) or bool(_BROWSER_TESTS.search(call.file.path))
    verb = (method,) if isinstance(method, str) else method
    return Sent(place_of(call), _without_variables(url), verb, is_test, functions_around(call) if is_test else ())


def _without_variables(url: Text) -> Text:
    """A template's `{id}` is filled in at run time."""
    pieces: list[str | Blank] = []
    for piece in url:
        first, *others = _VARIABLE.split(piece) if isinstance(piece, str) else [piece]
        pieces.append(first)
        for other in others:
            pieces += [Blank(), other]
    return concatenated(pieces)


def method_of(term: Term | None) -> Text:
    """From `"GET"`, `HttpMethod.GET` or `http.MethodGet`."""
    if term is None:
        return ("GET",)
    named = term.origin().expr.text.removeprefix("Method")
    return (named,) if named.lower() in VERBS else spelled(term)


def base_set_elsewhere(client: Term) -> Text:
    """The base URL of a client that is injected: set for its class, under its name, or for all."""
    name = client.expr.text if client.op in NAMING_OPS else ""
    owner = class_around(client)
    unknown = (Blank(f"{name} {owner.name if owner else ''}"),)
    base: Text = (Blank(_BASE, unknown, owner=ANY_CLIENT),)
    base = (Blank(_BASE, base, owner=named_client(name)),)
    return (Blank(_BASE, base, owner=owner.id),) if owner else base


def named_client(name: str) -> str:
    return f"client {name.lstrip('_')}"


def base_setting(call: Term, owner: str, url: Text) -> Passed:
    return Passed(place_of(call), owner, {_BASE: url}, call.file.policy.is_test_file(call.file))
