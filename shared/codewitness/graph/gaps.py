"""The places where the indexer knows that it does not know."""

from __future__ import annotations

from typing import Literal

import msgspec

Cause = Literal[
    "unread_file",
    "skipped_file",
    "syntax_error",
    "reflection",
    "unknown_framework",
    "runtime_value",
    "ambiguous_link",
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
    names: tuple[str, ...] = ()
    """The names that it mentions. With none, it may touch any name."""
    language: str = ""
    holder: str = ""
    """The id of the node whose code holds it."""
