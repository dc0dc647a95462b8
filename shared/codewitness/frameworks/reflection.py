"""Members that code reaches by a string, as with `getattr`. No edge is made: each such place is a gap."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codewitness.frameworks.terms import HOLE, SCRIPTS, Term, calls_in
from codewitness.graph.facts import Op
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File
from codewitness.resolve.values import External, Instance, Namespace, Value, class_of, concrete

_HIDES = ("CALLS", "INSTANTIATES", "REFERENCES")
_RECEIVER = -1


class _Reflector(NamedTuple):
    name: int = 0
    """The place of the argument that names the member."""
    owner: int | None = None
    """That of the object whose member it is, or `_RECEIVER`."""
    calls: bool = True
    on: str = ""
    """The name that it must be called on, where other classes have a method of its name."""


_JVM = {
    "forName": _Reflector(on="Class"),
    **dict.fromkeys(("getMethod", "getDeclaredMethod"), _Reflector()),
    **dict.fromkeys(("getField", "getDeclaredField"), _Reflector(calls=False)),
}
_REFLECTORS: dict[str, dict[str, _Reflector]] = {
    "python": {
        "getattr": _Reflector(1, 0, calls=False),
        "attrgetter": _Reflector(calls=False),
        "methodcaller": _Reflector(),
    },
    "ruby": dict.fromkeys(("send", "public_send", "__send__", "try", "method"), _Reflector(0, _RECEIVER)),
    "php": dict.fromkeys(("call_user_func", "call_user_func_array"), _Reflector()),
    "go": {"MethodByName": _Reflector(), "FieldByName": _Reflector(calls=False)},
    "csharp": {"GetMethod": _Reflector(), "InvokeMember": _Reflector(), "GetProperty": _Reflector(calls=False)},
    **dict.fromkeys(("java", "kotlin", "scala"), _JVM),
}


def find(graph: GraphBuilder, file: File) -> Iterable[None]:
    unbound = (at for at, site in file.sites.items() if not (site.functions or site.classes or site.externals))
    callees = [Term(file, at).part(0) for at in unbound]
    for gap in (*_by_call(file, callees), *_by_subscript(file, callees)):
        graph.gap(gap)
    return ()


def _by_call(file: File, callees: list[Term]) -> Iterator[Gap]:
    reflectors = _REFLECTORS.get(file.language, {})
    calls = [call for call in calls_in(file, reflectors) if not call.site.functions]
    if not calls:
        return
    called = {origin.at for callee in callees if (origin := callee.origin()).file is file}
    for call in calls:
        reflector = reflectors[call.method]
        if reflector.on not in ("", call.receiver.expr.text):
            continue
        if name := call.argument(reflector.name):
            owner = call.receiver if reflector.owner == _RECEIVER else call.argument(reflector.owner)
            yield from _gaps(call, name, owner, is_called=reflector.calls or call.at in called)


def _by_subscript(file: File, callees: list[Term]) -> Iterator[Gap]:
    for callee in callees:
        if callee.op != Op.SUBSCRIPT:
            continue
        owner, name = callee.part(0), callee.part(1)
        if file.language in SCRIPTS:
            yield from _gaps(callee, name, owner, is_called=False)
        elif file.language == "python" and owner.method in ("globals", "locals"):
            yield _gap(callee, _patterns(name), file.id)


def _gaps(place: Term, name: Term, owner: Term | None, *, is_called: bool) -> Iterator[Gap]:
    value = concrete(owner.value) if owner and owner.at else None
    if _is_outside(value):
        return
    patterns = _patterns(name)
    if isinstance(value, Namespace):
        yield from (_gap(place, patterns, module.id) for module in value.files)
    elif (symbol := class_of(value)) and symbol.id:
        yield _gap(place, patterns, symbol.id)
    elif is_called or "*" not in patterns:
        # An unknown member of an unknown object that is only read, as in copying, would touch every answer.
        yield _gap(place, patterns, "")


def _is_outside(value: Value | None) -> bool:
    """Whether a value is surely a library's. One that is declared as `object` or `Any` may be the project's."""
    if isinstance(value, Instance) and isinstance(value.of, str):
        return value.of.rpartition(".")[2].lower() not in ("", "any", "object", "type")
    return isinstance(value, External) and bool(value.name)


def _patterns(name: Term) -> tuple[str, ...]:
    texts = (turn.text().replace(HOLE, "*") for turn in name.turns())
    return tuple(sorted({text.rpartition(".")[2] if text.strip("*") else "*" for text in texts}))


def _gap(place: Term, names: tuple[str, ...], receiver: str) -> Gap:
    file, reason = place.file, "a member is looked up by its name"
    line, holder = place.expr.line, place.caller_id
    return Gap("reflection", file.path, line, reason, _HIDES, names, file.language, holder, receiver)


EXTENSION = Extension(None, find, lambda graph, findings: None)
