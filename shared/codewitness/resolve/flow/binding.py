"""Turns what reaches each open call into edges."""

from __future__ import annotations

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from codewitness.graph.model import UnresolvedCall
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.flow.summary import Hints, OpenSite, Section, Summary, Targets

Answers = list[tuple[bytes, bytes]]
"""The sites of each of a file's sections, with their targets. Both are encoded."""

_decode_sites = msgspec.msgpack.Decoder(list[OpenSite]).decode
_decode_targets = msgspec.msgpack.Decoder(dict[int, Targets]).decode


class Solution(msgspec.Struct, array_like=True):
    key: bytes = b""
    """A hash of the flows that it solves."""
    targets: list[bytes] = []
    """For each section, encoded, by the number of the question. Empty if it has none."""


def sections_of(summaries: Mapping[str, Summary]) -> list[tuple[str, Section]]:
    """Those that take part, each with its file's path."""
    mentioned = set[str]().union(*(summary.mentioned for summary in summaries.values()))
    found = []
    for path, summary in summaries.items():
        if summary.main is not None:
            found.append((path, summary.main))
        found += [(path, section) for function, section in summary.idle.items() if function in mentioned]
    return found


def solution_of(sections: Sequence[tuple[str, Section]], hints: Hints, earlier: Solution) -> Solution:
    encoded = [section.flows for _, section in sections]
    key = hashlib.sha256(b"".join(encoded)).digest()
    if key == earlier.key or not encoded:
        return Solution(key, earlier.targets if encoded else [])
    from codewitness.resolve.flow.targets import solve

    solved = solve([section.unpacked() for _, section in sections], hints)
    return Solution(key, [msgspec.msgpack.encode(each) if each else b"" for each in solved])


def answers_by_path(sections: Sequence[tuple[str, Section]], solution: Solution) -> dict[str, Answers]:
    found: dict[str, Answers] = defaultdict(list)
    for (path, section), targets in zip(sections, solution.targets, strict=True):
        if targets:
            found[path].append((section.sites, targets))
    return found


def bind_calls(graph: GraphBuilder, path: str, answers: Answers) -> None:
    """A call that only this pass binds stays a gap too, since what was followed may not be all that reaches it."""
    for sites, encoded in answers:
        by_question = _decode_targets(encoded)
        for site in _decode_sites(zlib.decompress(sites)):
            targets = by_question.get(site.question)
            if targets is None:
                continue
            for label, ids in (("CALLS", targets.functions), ("INSTANTIATES", targets.classes)):
                for target in ids:
                    graph.edge(label, site.caller, target, site.line, "inferred")
            if site.is_unbound and (targets.functions or targets.classes):
                graph.count_as_bound()
            elif targets.is_open and site.name and not site.is_unbound:
                graph.leave_open(UnresolvedCall(site.name, path, site.line, site.caller, is_member=True))
