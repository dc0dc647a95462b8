"""How values pass through the functions of the standard library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from codewitness.graph.facts import Op
from codewitness.languages.python.literals import written_start
from codewitness.resolve.flow.summary import SOME_KEY, Step

if TYPE_CHECKING:
    from codewitness.languages.python.flow_nodes import Nodes

_SAME_VALUE = frozenset({"copy.copy", "copy.deepcopy", "staticmethod", "weakref.proxy"})
_SAME_ELEMENTS = frozenset(
    {
        "list",
        "tuple",
        "set",
        "frozenset",
        "sorted",
        "reversed",
        "iter",
        "filter",
        "itertools.chain",
        "collections.deque",
    }
)
_DICTS = frozenset({"dict", "collections.OrderedDict", "collections.defaultdict", "weakref.WeakValueDictionary"})


def result_of(nodes: Nodes, name: str, arguments: Sequence[int]) -> int:
    """The node for a call of the function of that name, or 0. The arguments are expressions."""
    if name in _DICTS:
        return _dict(nodes, name, arguments)
    if name in _SAME_ELEMENTS:
        return nodes.list_of(arguments) if arguments else nodes.box(Step.LIST, ())
    if not arguments:
        return 0
    if name in _SAME_VALUE:
        return nodes.of(arguments[0])
    if name == "getattr" and len(arguments) > 1:
        return nodes.either([_reflected(nodes, arguments[0], arguments[1]), *map(nodes.of, arguments[2:])])
    if name == "type" and len(arguments) == 3:
        return nodes.add(Step.SUBCLASS_OF, "", (nodes.element(nodes.of(arguments[1])),))
    if name == "type":
        return nodes.add(Step.CLASS_OF, "", (nodes.of(arguments[0]),))
    return _iterated(nodes, name, arguments)


def _reflected(nodes: Nodes, owner: int, name: int) -> int:
    if spelled := nodes.key(name):
        return nodes.add(Step.MEMBER, spelled, (nodes.of(owner),))
    start = written_start(nodes.file, name)
    return nodes.add(Step.METHODS, start, (nodes.of(owner),)) if start.strip("_") else 0


def _iterated(nodes: Nodes, name: str, arguments: Sequence[int]) -> int:
    if name not in ("next", "zip", "enumerate", "itertools.chain.from_iterable"):
        return 0
    elements = [nodes.element(nodes.of(each)) for each in arguments]
    if name == "next":
        return elements[0]
    if name == "zip":
        item = nodes.tuple_of(elements)
    else:
        item = nodes.tuple_of([0, elements[0]]) if name == "enumerate" else nodes.element(elements[0])
    return item and nodes.box(Step.LIST, [(SOME_KEY, item)])


def _dict(nodes: Nodes, name: str, arguments: Sequence[int]) -> int:
    entries = []
    for argument in arguments:
        given, expr = nodes.of(argument), nodes.exprs[argument]
        if expr.op == Op.KEYWORD:
            entries.append((expr.text, given))
        elif name.endswith("defaultdict"):
            is_container = expr.text in ("list", "set", "dict")
            entries.append((SOME_KEY, result_of(nodes, expr.text, ()) if is_container else nodes.call(given)))
    made = nodes.box(Step.DICT, entries)
    for source in (each for each in arguments if nodes.exprs[each].op != Op.KEYWORD):
        nodes.call(nodes.add(Step.MEMBER, "update", (made,)), nodes.of(source))
    return made
