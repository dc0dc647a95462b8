"""The functions and classes that each open call may run."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from codewitness.resolve.flow.cells import UNSEEN, Function, Object, Value
from codewitness.resolve.flow.solver import Solver
from codewitness.resolve.flow.summary import Flows, Hints, Targets

_MAX_TARGETS = 12
"""A call that may run more than this says too little of any one of them."""


def solve(files: Sequence[Flows], hints: Hints) -> list[dict[int, Targets]]:
    """For each file, the answers to those of its questions that have one."""
    solver = Solver(files, hints)
    asked = [
        (file, number, question, solver.cell(solver.key(file, question.callee)))
        for file, flows in enumerate(files)
        for number, question in enumerate(flows.questions)
        if solver.may_be_known(file, question.callee)
    ]
    solver.settle()
    answers: list[dict[int, Targets]] = [{} for _ in files]
    for file, number, question, cell in asked:
        found = _targets(solver, cell.values, question.known)
        if found.functions or found.classes or found.is_open:
            answers[file][number] = found
    solver.close()
    return answers


def _targets(solver: Solver, callees: Collection[Value], known: Sequence[str]) -> Targets:
    called = filter(None, map(solver.called, callees))
    named = [each for each in called if solver.functions[each.id][1].is_node and not each.is_reflected]
    functions = {each.id for each in named}
    if len(functions) > _MAX_TARGETS:
        functions = {_first_declared(solver, each) for each in named}
    classes = {each.of for each in callees if type(each) is Object and each.is_class}
    if max(len(functions), len(classes)) > _MAX_TARGETS:
        return Targets([], [], is_open=True)
    functions.update(method.id for each in named for method in solver.mixed_in(each) if method.is_node)
    return Targets(sorted(functions.difference(known)), sorted(classes.difference(known)), UNSEEN in callees)


def _first_declared(solver: Solver, callee: Function) -> str:
    """The method that this one overrides, through any number of classes."""
    name = callee.id.rpartition(".")[2]
    order = solver.hierarchy.order(callee.receiver.of) if callee.receiver else ()
    method = solver.method(solver.hierarchy.first(reversed(order), name), name)
    return method.id if method and method.is_node else callee.id
