"""The places where the indexer knows that it does not know."""

from __future__ import annotations

from typing import Any, Literal

import msgspec

Cause = Literal[
    "unread_file",
    "skipped_files",
    "syntax_error",
    "unresolved_calls",
    "unresolved_uses",
    "reflection",
    "callback",
    "implicit_calls",
    "partial_language",
    "unknown_framework",
    "runtime_value",
    "lazy_load",
    "unread_schema",
    "ambiguous_link",
    "unread_link",
    "uncounted_link",
]


class Gap(msgspec.Struct, array_like=True, frozen=True, order=True, gc=False):
    """A blind spot, and what it might touch. Calls that were not bound are many, and kept as `UnresolvedCall`."""

    cause: Cause
    path: str
    line: int
    """0 for a whole file."""
    reason: str
    """A clause for people, as in "the routes of cherrypy are not read"."""
    hides: tuple[str, ...] = ()
    """The labels and relationships of the schema that it may hide. With none, it may hide anything."""
    names: tuple[str, ...] = ("*",)
    """The names that it may touch, in which `*` is any text."""
    language: str = ""
    holder: str = ""
    """The id of the node whose code holds it."""
    receiver: str = ""
    """The id of the class or module on which the names are sought, where that is known."""
    lines: tuple[int, ...] = ()
    """Where each name is first mentioned, if not all are on `line`."""

    def but(self, **changes: Any) -> Gap:
        return msgspec.structs.replace(self, **changes)
