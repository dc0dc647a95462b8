"""What one file says about routes. Routers are named by keys that all files agree on."""

from __future__ import annotations

from typing import Final, TypeAlias

from msgspec import Struct

from codewitness.frameworks.django_settings import Setting

ANY: Final = "ANY"
WEBSOCKET: Final = "WS"
VERBS: Final = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})


class Framework(Struct, array_like=True, frozen=True):
    name: str
    is_ordered: bool = False
    """Whether a request goes to the first route that fits, and not to the one that fits most exactly."""
    serves_head: bool = False
    """Whether a HEAD request reaches a GET route."""


class Place(Struct, array_like=True, frozen=True):
    path: str
    line: int
    position: int
    """Orders what one file declares."""
    within: str
    """The key of the function or module around it."""
    in_test: bool


class Router(Struct, array_like=True, tag=True, frozen=True):
    """Says that a key is an application, blueprint, router, controller or URL configuration."""

    key: str
    framework: Framework
    prefix: str = ""
    is_application: bool = False
    needs_parent: bool = False
    """Whether it serves nothing until it is mounted, so that a mount which was not found may add a prefix."""
    uses: tuple[str, ...] = ()
    """The ids of the functions that run for each of its routes."""


class Mount(Struct, array_like=True, tag=True, frozen=True):
    parent: str
    child: str
    prefix: str
    place: Place
    replaces: bool = False
    """Whether the prefix takes the place of the child's own."""
    uses: tuple[str, ...] = ()
    is_guess: bool = False
    """Such a mount counts only if it is the one way to reach the child."""


class Endpoint(Struct, array_like=True, tag=True, frozen=True):
    """It becomes a route only if its router, or one that this is mounted on, proves to be one."""

    router: str
    method: str
    url: str
    """It may hold `${name}` or `${name:default}` for a setting."""
    handler: str
    path: str
    line: int
    position: int
    within: str
    in_test: bool
    is_subtree: bool = False
    """Whether it also serves all URLs that start with its own."""
    is_constrained: bool = False
    """Whether it has conditions that its URL does not show."""
    version: str | None = None
    """None stands for the application's default, and "" for no version."""
    uses: tuple[str, ...] = ()
    name: str = ""
    """By which code asks for its URL, as with Django's `reverse`."""
    refuses_head: bool = False
    """Whether it lists its methods exactly, though its framework lets HEAD reach GET."""

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.position, self.within, self.in_test)


class Middleware(Struct, array_like=True, tag=True, frozen=True):
    """Functions that run for what the same file adds to a router later, under a prefix."""

    router: str
    prefix: str
    uses: tuple[str, ...]
    place: Place


class Root(Struct, array_like=True, tag=True, frozen=True):
    """What an application puts before the routes of all controllers under its folder."""

    framework: str
    folder: str
    prefix: str = ""
    excluded: tuple[tuple[str, str], ...] = ()
    """The methods and URLs of the routes that go without the prefix."""
    version_prefix: str | None = None
    """None unless versions are part of the URL."""
    default_versions: tuple[str, ...] = ("",)


class Configured(Struct, array_like=True, tag=True, frozen=True):
    """The default of a value that NestJS's ConfigService gives by its dotted name."""

    name: str
    text: str


class Unread(Struct, array_like=True, tag=True, frozen=True):
    """Routes that are added in a way that was not followed. It is a gap if the router proves to be one."""

    router: str
    place: Place


Finding: TypeAlias = Router | Mount | Endpoint | Middleware | Root | Configured | Unread | Setting
