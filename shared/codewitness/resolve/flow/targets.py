"""The functions and classes that an open call may run."""

from __future__ import annotations

from collections.abc import Sequence

from codewitness.resolve.flow.binding import Targets
from codewitness.resolve.flow.hierarchy import first_binder
from codewitness.resolve.flow.program import Program
from codewitness.resolve.flow.values import UNSEEN, Function, Object, Values

_MAX_TARGETS = 12
"""A call that may run more than this says too little of any one of them."""


def targets_of(program: Program, callees: Values, known: Sequence[str]) -> Targets | None:
    """None if there is nothing to add to the known ones."""
    called = [each for each in map(program.called, callees) if each and not each.is_reflected]
    named = [each for each in called if (signature := program.function(each.id)) and signature.is_node]
    functions = {each.id for each in named}
    if len(functions) > _MAX_TARGETS:
        functions = {_first_declared(program, each) for each in named}
    classes = {each.of for each in callees if type(each) is Object and each.is_class}
    if max(len(functions), len(classes)) > _MAX_TARGETS:
        return Targets([], [], is_open=True)
    functions.update(method.id for each in named for method in program.mixed_in(each) if method.is_node)
    found = Targets(sorted(functions.difference(known)), sorted(classes.difference(known)), UNSEEN in callees)
    return found if found.functions or found.classes or found.is_open else None


def heirs_lacking(program: Program, receivers: Values, name: str) -> list[str]:
    """The classes of these objects that can have such a method only from a library."""
    orders = (program.order(each.of) for each in receivers if type(each) is Object)
    heirs = {order[0].id for order in orders if order and order[0].has_library_base and not first_binder(order, name)}
    return sorted(heirs) if len(heirs) <= _MAX_TARGETS else []


def _first_declared(program: Program, callee: Function) -> str:
    """The method that this one overrides, through any number of classes."""
    name = callee.member_name
    order = program.order(callee.receiver.of) if callee.receiver else []
    method = program.method(first_binder(reversed(order), name), name)
    return method.id if method and method.is_node else callee.id
