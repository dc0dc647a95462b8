"""How values move through one file, in a form that can be joined with that of every other.

Nodes refer to each other by index, and node 0 holds nothing. Other files are known only by the ids of their symbols.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Mapping
from typing import Final, NamedTuple, TypeAlias, TypeVar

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
    SUPER: Final = 8  # name; the `self` of the class after which it is sought
    CALL: Final = 9  # the key in `get("key")`; callee, *arguments, whose labels are "", a keyword, "*" or "**"
    LIST: Final = 10  # where it is made; *entries, whose labels are their keys. Any container but the next two
    TUPLE: Final = 11  # the same. It keeps its places apart
    DICT: Final = 12  # the same
    ENTRY: Final = 13  # key; container
    ELEMENT: Final = 14  # iterable
    CLASS_OF: Final = 15  # instance
    INSTANCE_OF: Final = 16  # class
    SUBCLASS_OF: Final = 17  # class
    METHODS: Final = 18  # how their names start; receiver: those among which a computed name picks


class Reach:
    """Which classes an object may be of."""

    EXACT: Final = "exact"
    BELOW: Final = "below"
    """The class or any subclass."""
    SELF: Final = "self"
    """That of the current method's receiver, which a caller knows better."""


SOME_KEY: Final = ""
"""A key or place that the source does not spell."""
KEYS: Final = "<keys>"
"""The key under which a dict holds its keys."""

Name: TypeAlias = tuple[str, str]
"""A slot's owner and its name there, such as a function's id and a parameter, or a container and a key."""
RESULT: Final = "<result>"
SELF_RESULT: Final = "<self or result>"
"""A function has one of these two slots. Only the second may hold its own receiver."""
DELEGATE: Final = "<delegate>"
"""A class's slot for what `__getattr__` forwards to, or an instance of a computed base."""
HOLDERS: Final = "<holders>"
"""For each attribute, it owns a slot with the classes whose objects are assigned that attribute."""
VALUE: Final = "<value>"
"""A member that is no plain function, and so has a slot."""
ANY_MEMBER: Final = "<any member>"
"""What a computed name looks up."""


def attribute_of(function: str, parameter: str, attribute: str) -> Name:
    """The slot for what a function assigns to an attribute of its parameter."""
    return function, f"{parameter}.{attribute}"


class Node(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    step: int
    text: str = ""
    parts: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()


class Signature(Struct, array_like=True, omit_defaults=True, gc=False):
    id: str
    named: tuple[str, ...]
    """The parameters that take one argument each."""
    modifiers: tuple[str, ...] = ()
    result: str = RESULT
    is_node: bool = True
    keyword_only: int = 0
    """How many of the named ones cannot be filled by place."""
    more_places: str = ""
    more_keywords: str = ""
    """`*args` and `**kwargs` with their stars, if it has them."""
    returned: tuple[str, ...] = ()
    """The parameters that it gives back as they came. Its result leaves them out, so that no caller gets another's."""
    assigned: tuple[tuple[str, str], ...] = ()
    """The attributes that it sets on parameters. Each caller's argument gets them, however many call."""


class Class(Struct, array_like=True, gc=False):
    id: str
    qualified_name: str
    bases: tuple[str, ...]
    """All its ancestors in the project, in the order in which members are sought."""
    members: dict[str, str]
    """What its body binds: the id of a function of the same file, VALUE, or "" for plain data."""
    has_delegate: bool
    container: int
    """Step.LIST or Step.DICT, if it inherits from one."""
    has_library_base: bool
    """Such a library may be another project, whose methods it then has."""


class Declarations(Struct, array_like=True, gc=False):
    """All that other files know of this one, apart from what it puts into slots."""

    functions: list[Signature] = []
    classes: list[Class] = []
    attributes: list[str] = []
    """The names of those that it assigns."""

    def member_names(self) -> set[str]:
        return set(self.attributes).union(*[each.members for each in self.classes])


class Input(Struct, array_like=True, frozen=True, gc=False):
    slot: Name
    value: int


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
    attributes: list[Store] = []
    entries: list[Store] = []
    inputs: list[Input] = []
    questions: list[Question] = []


class OpenSite(Struct, array_like=True, gc=False):
    """A call that may run more than the resolver has found."""

    question: int
    name: str
    caller: str
    line: int
    is_unbound: bool


class Summary(Struct, array_like=True, gc=False):
    """Its parts are encoded and compressed, since an update reads few of them."""

    key: bytes
    """A hash of all but the sites."""
    declarations: bytes
    flows: bytes
    sites: bytes
    bases: list[str]
    """Those of all its classes."""
    member_names: str
    """With spaces between them."""

    @classmethod
    def of(cls, declarations: Declarations, flows: Flows, sites: list[OpenSite]) -> Summary:
        declared, flowing = _packed(declarations), _packed(flows)
        bases = sorted({base for each in declarations.classes for base in each.bases})
        names = " ".join(sorted(declarations.member_names()))
        return cls(hashlib.sha256(declared + flowing).digest()[:16], declared, flowing, _packed(sites), bases, names)


def _packed(part: object) -> bytes:
    return zlib.compress(msgpack.encode(part), 1)


Part = TypeVar("Part")


def unpacked(data: bytes, of: type[Part]) -> Part:
    return msgpack.decode(zlib.decompress(data), type=of)


class Hints(NamedTuple):
    """What a framework sets up by reflection, by qualified names.

    `C` is an instance of that class, `C+` one of any subclass too, and `type[C]` or `type[C+]` the class itself.
    """

    attributes: Mapping[tuple[str, str], str] = {}
    results: Mapping[tuple[str, str], str] = {}
    """Of methods, in place of what their code shows."""
    delegates: Mapping[str, str] = {}
    """A class that has the methods of another."""
