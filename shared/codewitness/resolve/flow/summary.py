"""How values move through one file, in a form that can be joined with that of every other.

Nodes refer to each other by index, and node 0 holds nothing. Other files are known only by the ids of their symbols.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import Final, NamedTuple

from msgspec import Struct, msgpack


class Step:
    """The forms of a node, each with its `text` and `parts`."""

    NOTHING: Final = 0
    INSTANCE: Final = 1  # id of a class. The label is a Reach
    CLASS: Final = 2  # the same
    FUNCTION: Final = 3  # its id
    PARAMETER: Final = 4  # id of a function. The label is the parameter's name
    SHARED: Final = 5  # id of a module's variable, or of a metaclass, which stands for the classes that it makes
    EITHER: Final = 6  # *alternatives
    MEMBER: Final = 7  # name; receiver
    SUPER: Final = 8  # name. The label is the id of the class after which it is sought
    CALL: Final = (
        9  # the key in `get("key")`; callee, *arguments. Each argument's label is "", its keyword, "*" or "**"
    )
    BOX: Final = 10  # LIST or DICT; *entries, whose labels are their keys
    ENTRY: Final = 11  # key; container
    ELEMENT: Final = 12  # iterable
    CLASS_OF: Final = 13  # instance
    INSTANCE_OF: Final = 14  # class
    SUBCLASS_OF: Final = 15  # class
    METHODS: Final = 16  # how their names start; receiver: those among which a computed name picks


class Reach:
    """Which classes an object may be of."""

    EXACT: Final = "exact"
    BELOW: Final = "below"
    """The class or any subclass."""
    SELF: Final = "self"
    """That of the current method's receiver, which a caller knows better."""


LIST: Final = "list"
"""Any container whose loop yields its entries."""
DICT: Final = "dict"
SOME_KEY: Final = ""
"""A key or place that the source does not spell."""
KEYS: Final = "<keys>"
"""The key under which a dict holds its keys."""


class Node(Struct, array_like=True, frozen=True, gc=False):
    step: int
    text: str = ""
    parts: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()


class FunctionFlow(Struct, array_like=True, gc=False):
    id: str
    is_node: bool
    parameters: tuple[str, ...]
    """With the stars of the variadic ones."""
    modifiers: tuple[str, ...]
    result: int
    returned_parameters: tuple[str, ...]
    """Those that it gives back as they came. `result` leaves them out, so that no caller gets another's."""


class ClassFlow(Struct, array_like=True, gc=False):
    id: str
    qualified_name: str
    order: tuple[str, ...]
    """Itself and its ancestors in the project."""
    members: dict[str, int]
    """What its body binds."""
    delegate: int
    """Where missing members are sought: what `__getattr__` forwards to, or an instance of a computed base."""
    container: str
    """LIST or DICT, if it inherits from one."""


class Store(Struct, array_like=True, frozen=True, gc=False):
    """`target.name = value`, or `target[name] = value`."""

    target: int
    name: str
    value: int


class Question(Struct, array_like=True, frozen=True, gc=False):
    """What else may a callee be?"""

    callee: int
    known: tuple[str, ...]


class Flows(Struct, array_like=True):
    """It holds no line, so an edit that moves no object leaves it as it was."""

    nodes: list[Node] = []
    functions: list[FunctionFlow] = []
    classes: list[ClassFlow] = []
    attributes: list[Store] = []
    entries: list[Store] = []
    inputs: list[tuple[int, int]] = []
    """A PARAMETER or SHARED node, and a value that it takes."""
    questions: list[Question] = []


class OpenSite(Struct, array_like=True, gc=False):
    """A call that may run more than the resolver has found."""

    question: int
    name: str
    caller: str
    line: int
    is_unbound: bool


class Section(Struct, array_like=True, gc=False):
    """A file, or one function of it."""

    flows: bytes
    sites: bytes
    """Both are encoded and compressed, since an update that changes none of them need not read any."""

    @classmethod
    def of(cls, flows: Flows, sites: list[OpenSite]) -> Section:
        return cls(zlib.compress(msgpack.encode(flows), 1), zlib.compress(msgpack.encode(sites), 1))

    def unpacked(self) -> Flows:
        return msgpack.decode(zlib.decompress(self.flows), type=Flows)


class Summary(Struct, array_like=True, gc=False):
    main: Section | None
    idle: dict[str, Section]
    """The functions that matter only if something mentions them, by id."""
    mentioned: list[str]
    """The ids of the top-level functions that any of these sections mentions."""


class Targets(Struct, array_like=True, gc=False):
    functions: list[str]
    classes: list[str]
    is_open: bool
    """Whether callers that are not known may add to them."""


class Hints(NamedTuple):
    """What a framework sets up by reflection, by qualified names.

    `C` is an instance of that class, `C+` one of any subclass too, and `type[C]` or `type[C+]` the class itself.
    """

    attributes: Mapping[tuple[str, str], str] = {}
    results: Mapping[tuple[str, str], str] = {}
    """Of methods, in place of what their code shows."""
    delegates: Mapping[str, str] = {}
    """A class that has the methods of another."""
