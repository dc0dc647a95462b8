"""Sending a Celery task counts as a call of it."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.frameworks.terms import Term, calls_in, short
from codewitness.graph.facts import Op, Role
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions, Site

_SENDERS = frozenset({"delay", "apply_async", "delay_on_commit", "apply_async_on_commit", "apply"})
_SIGNATURES = frozenset({"s", "si", "signature", "subtask", "set"})


def find(graph: GraphBuilder, file: File) -> Iterable[None]:
    if file.language == "python":
        for call in calls_in(file, _SENDERS):
            if (task := _task(call.receiver)) is not None:
                graph.bind(file, call.at, Site((task,), inferred=True))
    return ()


def _task(sent: Term) -> Symbol | None:
    for _ in range(4):
        if (signature := sent.origin()).method in _SIGNATURES:
            sent = signature.receiver
    if (function := sent.function()) is not None:
        decorators = (Term(function.file, each) for each in function.definition.decorators)
        return function if any(map(_makes_task, decorators)) else None
    if (value := sent.value) is not None and "celery.Task" in sent.types():
        run = sent.file.policy.member(value, "run", Role.CALLEE)
        return run.symbol if run and isinstance(run.value, Functions) else None
    return None


def _makes_task(decorator: Term) -> bool:
    named = decorator.head
    if {"celery.shared_task", "celery.task"} & set(map(short, named.names())):
        return True
    return named.op == Op.ATTRIBUTE and named.expr.text == "task" and "celery.Celery" in named.part(0).types()


EXTENSION = Extension(None, find, lambda graph, findings: None)
