"""A project's ports: what it provides to other services, and what it asks of them.

No stored edge joins two projects. `graph/links` joins the ports of whichever projects a question may read.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final, Literal, TypeAlias

from msgspec import Struct

CALL: Final = "()"
"""Among names, a call, or the constructor that a call of a class runs."""
GRPC: Final = "GRPC"
"""The `method` of an rpc."""

_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::?-|:\??)?((?:[^{}]|\{[^{}]*\})*)\}|\$\((\w+)\)|\$(\w+)")


class Blank(Struct, array_like=True, frozen=True):
    """A part of an address that the code does not spell out."""

    name: str = ""
    """Of the setting, parameter or variable."""
    default: Text = ()
    is_setting: bool = False
    owner: str = ""
    """For a parameter, the id of its function, or of its class if a constructor takes it."""
    choices: tuple[Text, ...] = ()
    """What it is in each branch of the code."""


Text: TypeAlias = tuple[str | Blank, ...]


def concatenated(*texts: Iterable[str | Blank]) -> Text:
    pieces: list[str | Blank] = []
    for piece in (piece for text in texts for piece in text):
        if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
            pieces[-1] += piece
        elif piece:
            pieces.append(piece)
    return tuple(pieces)


def with_placeholders(written: str) -> Text:
    """Reads `${NAME:default}`, `${NAME:-default}`, `$(NAME)` and `$NAME` as settings."""
    pieces: list[str | Blank] = []
    done = 0
    for match in _PLACEHOLDER.finditer(written):
        setting = Blank(match[1] or match[3] or match[4], with_placeholders(match[2] or ""), is_setting=True)
        pieces += [written[done : match.start()], setting]
        done = match.end()
    return concatenated(pieces, [written[done:]])


class Place(Struct, array_like=True, frozen=True):
    holder: str
    """The id of the node whose code it is. A route may have none."""
    path: str
    line: int


class Endpoint(Struct, array_like=True, frozen=True):
    """A route or an rpc that the project serves."""

    route: str
    """The id of its node."""
    method: str
    url: str
    place: Place
    is_subtree: bool = False
    turn: int = 0
    """Its place among its application's routes, where the framework picks the first that fits."""
    serves_head: bool = False


class Request(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    method: str
    """Empty if only a run would tell."""
    url: Text
    is_test: bool = False


class RpcCall(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    service: str
    """With its package, if a .proto file of the project gives that."""
    method: str
    is_test: bool = False
    is_guess: bool = False
    """Whether only a name suggests it: that of a class, as `service`, or else that of the `receiver`."""
    receiver: str = ""


class Message(Struct, array_like=True, frozen=True, tag=True):
    """A place that publishes to a topic or consumes it. In AMQP, these are a routing key and a queue."""

    place: Place
    role: Literal["publishes", "consumes"]
    broker: str
    topic: Text
    exchange: Text = ()
    is_test: bool = False


class Binding(Struct, array_like=True, frozen=True, tag=True):
    """Has an AMQP exchange deliver to a queue."""

    path: str
    queue: Text
    exchange: Text
    pattern: Text


class Mention(Struct, array_like=True, frozen=True, tag=True):
    """An address that the code spells out, whether or not a request to it was recognised."""

    place: Place
    host: str


class Service(Struct, array_like=True, frozen=True):
    name: str
    folder: str
    aliases: tuple[str, ...] = ()
    """Other names that the files in its folder give it."""
    also_in: tuple[str, ...] = ()
    """Other folders of its code."""


class Workload(Struct, array_like=True, frozen=True):
    """A container as Compose or Kubernetes runs it. Its source may be in another project."""

    hosts: tuple[str, ...]
    """The names under which others reach it."""
    folder: str | None = None
    """That of its source, if it is built from this project."""
    sources: tuple[str, ...] = ()
    """Or else what its source may be called: after its image, or a folder outside the project."""
    published: tuple[int, ...] = ()
    """The ports by which this machine reaches it."""
    settings: dict[str, str] = {}
    path: str = ""
    """Of the file that declares it."""
    mounted: tuple[str, ...] = ()
    """For nginx's own image, the project's folders that its configuration comes from."""


class Settings(Struct, array_like=True, frozen=True):
    folder: str | None
    """They hold for the service that has this folder. With none, for any service."""
    values: dict[str, str]
    path: str = ""


class Proxy(Struct, array_like=True, frozen=True):
    """A gateway's rule: a path that starts with `prefix` goes to `target`, which takes the place of the prefix."""

    folder: str
    prefix: str
    target: str
    host: str = ""
    """The public name that it answers to, if it has one."""
    service: str = ""
    """The gateway's name, where its rules are kept outside its own folder."""


class Package(Struct, array_like=True, frozen=True):
    ecosystem: str
    name: str
    version: str
    path: str
    """Of the manifest that names it."""


class InheritedCall(Struct, array_like=True, frozen=True, gc=False):
    """A call on an untyped value that proved to be of the class `heir`, which has such a method only from a library."""

    holder: str
    path: str
    line: int
    heir: str
    name: str


class Ports(Struct, array_like=True):
    services: list[Service] = []
    workloads: list[Workload] = []
    settings: list[Settings] = []
    proxies: list[Proxy] = []
    endpoints: list[Endpoint] = []
    requests: list[Request] = []
    rpc_calls: list[RpcCall] = []
    messages: list[Message] = []
    bindings: list[Binding] = []
    mentions: list[Mention] = []
    inherited_calls: list[InheritedCall] = []
    provided: list[Package] = []
    required: list[Package] = []
    unread_gateways: list[str] = []
    """The files that route requests in a form that is not read, such as Helm's templates."""
    modules: list[str] = []
    """The names under which its code can be imported: Python's top-level ones, and whole namespaces."""
    imported: dict[str, str] = {}
    """The outside names that it imports, each with the first file that does."""
    symbols: dict[str, bytes] = {}
    """Each file's `FileSymbols`, by path. They stay encoded until a library is found among the projects."""


class Use(Struct, array_like=True, frozen=True, order=True):
    """A use of something outside the project."""

    relationship: str
    holder: str
    line: int
    root: str
    """The outside name that it starts from, as the language spells it."""
    steps: tuple[str, ...] = ()
    """The members taken from there on. A call among them is `CALL`."""
    arguments: int = 0


class FileSymbols(Struct, array_like=True):
    """What a file offers to the projects that depend on this one, and what it takes from those that this depends on."""

    language: str
    modules: list[str] = []
    """The names under which others import it."""
    members: dict[str, dict[str, list[str]]] = {}
    """The ids that each name stands for, in a module or class with the given id."""
    bases: dict[str, list[str]] = {}
    """The ids of the classes, or modules, from which a class or module takes its other names."""
    results: dict[str, str] = {}
    """The id of the class that a function returns or a variable holds."""
    arities: dict[str, int] = {}
    """How many parameters each of several overloads has."""
    extensions: dict[str, str] = {}
    """For each extension method of C#, the name of the type that it extends."""
    interfaces: list[str] = []
    """Those of Go, which a type implements without saying so."""
    uses: list[Use] = []
    opened: list[str] = []
    """The outside namespaces whose names it uses unqualified."""
