"""Turns what reaches each open call into edges."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct, msgpack

from codewitness.graph.model import UnresolvedCall
from codewitness.graph.ports import InheritedCall
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.flow.summary import Hints, OpenSite, Summary, unpacked


class Targets(Struct, array_like=True, gc=False):
    functions: list[str]
    classes: list[str]
    is_open: bool
    """Whether callers that are not known may add to them."""
    heirs: list[str] = []
    """The classes of its receivers that inherit the method from a library."""


class Solution(Struct, array_like=True):
    keys: dict[str, bytes] = {}
    """Those of the summaries that it solves, by path."""
    targets: dict[str, bytes] = {}
    """For each file that has any, encoded, by the number of the question."""
    memory: bytes = b""
    """It lets the next solution skip most files. It may name symbols of earlier commits."""


def solution_of(summaries: Mapping[str, Summary], hints: Hints, earlier: Solution) -> Solution:
    if {path: summary.key for path, summary in summaries.items()} == earlier.keys:
        return earlier
    from codewitness.resolve.flow.solving import solve

    return solve(summaries, hints, earlier)


def bind_calls(graph: GraphBuilder, path: str, sites: bytes, answers: bytes) -> None:
    """A call that only this pass binds stays a gap too, since what was followed may not be all that reaches it."""
    by_question = msgpack.decode(answers, type=dict[int, Targets])
    for site in unpacked(sites, list[OpenSite]):
        targets = by_question.get(site.question)
        if targets is None:
            continue
        for label, ids in (("CALLS", targets.functions), ("INSTANTIATES", targets.classes)):
            for target in ids:
                graph.edge(label, site.caller, target, site.line, "inferred")
        for heir in targets.heirs if site.is_unbound else ():
            graph.inherited_calls.append(InheritedCall(site.caller, path, site.line, heir, site.name))
        if site.is_unbound and (targets.functions or targets.classes):
            graph.count_as_bound()
        elif targets.is_open and site.name and not site.is_unbound:
            graph.leave_open(UnresolvedCall(site.name, path, site.line, site.caller, is_member=True))
