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


class Middleware(Struct, array_like=True, frozen=True):
    """What runs before a handler: middleware, or a guard, decorator, annotation or dependency."""

    text: str
    """As it is written, with its arguments."""
    path: str
    line: int
    """0 in another file than the finding's."""
    runs: tuple[str, ...] = ()
    """The ids of the project's functions behind it, if no other edge leads from the handler to them."""


class Router(Struct, array_like=True, tag=True, frozen=True):
    """Says that a key is an application, blueprint, router, controller or URL configuration."""

    key: str
    framework: Framework
    prefix: str = ""
    is_application: bool = False
    needs_parent: bool = False
    """Whether it serves nothing until it is mounted, so that a mount which was not found may add a prefix."""


class Mount(Struct, array_like=True, tag=True, frozen=True):
    parent: str
    child: str
    prefix: str
    place: Place
    replaces: bool = False
    """Whether the prefix takes the place of the child's own."""
    middleware: tuple[Middleware, ...] = ()
    is_guess: bool = False
    """Such a mount counts only if it is the one way to reach the child."""
    is_alias: bool = False
    """Whether the child is just another name for the parent, as a parameter is."""
    groups: tuple[int, ...] = ()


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
    """The ids of the methods that the framework calls on the handler's class."""
    middleware: tuple[Middleware, ...] = ()
    groups: tuple[int, ...] = ()
    target: str = ""
    """A name by which a `Filter` may ask for it."""
    name: str = ""
    """By which code asks for its URL, as with Django's `reverse`."""
    refuses_head: bool = False
    """Whether it lists its methods exactly, though its framework lets HEAD reach GET."""

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.position, self.within, self.in_test)


class Attached(Struct, array_like=True, tag=True, frozen=True):
    """Middleware for the routes of a router, or for those under a prefix or in a group."""

    router: str
    middleware: tuple[Middleware, ...]
    place: Place
    prefix: str = ""
    groups: tuple[int, ...] = ()
    is_ordered: bool = True
    """Whether it runs only for what is added later."""


class Selector(Struct, array_like=True, frozen=True):
    """Some routes of an application. What is left out holds for all."""

    method: str = ANY
    url: str = "/**"
    """Without the application's own prefix."""
    target: str = ""
    """The key of a router, or an endpoint's `target`."""


class Filter(Struct, array_like=True, tag=True, frozen=True):
    """Middleware that is set up apart from the routers, for the routes of the same service."""

    framework: str
    """The start of its name."""
    middleware: tuple[Middleware, ...]
    place: Place
    only: tuple[Selector, ...] = (Selector(),)
    excluded: tuple[Selector, ...] = ()
    rank: int = 0
    """Of the filters that have one, only the first of the lowest rank runs for a route."""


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


Finding: TypeAlias = Router | Mount | Endpoint | Attached | Filter | Root | Configured | Unread | Setting
