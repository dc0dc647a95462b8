"""What one file says about routes. Routers are named by keys that all files agree on."""

from __future__ import annotations

from typing import Final, TypeAlias

from msgspec import Struct

ANY: Final = "ANY"
VERBS: Final = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})


class Router(Struct, array_like=True, tag=True, frozen=True):
    """Says that a key is an application, blueprint, router or URL configuration."""

    key: str
    prefix: str = ""
    is_application: bool = False


class Mount(Struct, array_like=True, tag=True, frozen=True):
    parent: str
    child: str
    prefix: str
    replaces: bool = False
    """Whether the prefix takes the place of the child's own."""
    within: str = ""


class Endpoint(Struct, array_like=True, tag=True, frozen=True):
    """It becomes a route only if its router, or one that this is mounted on, proves to be one."""

    router: str
    method: str
    url: str
    handler: str
    path: str
    line: int
    within: str
    """The key of the function or module that declares it."""
    in_test: bool
    is_subtree: bool = False
    """Whether it also serves all URLs that start with its own."""


Finding: TypeAlias = Router | Mount | Endpoint
