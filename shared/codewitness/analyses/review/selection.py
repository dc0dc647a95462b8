"""The test files to run. Where the graph may lack a way from a test to a change, the set grows, up to all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from posixpath import dirname

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.impact.finding_tests import is_test_case, towards_tests
from codewitness.graph.gaps import Gap
from codewitness.snapshot.comparison import CODE, Revision
from codewitness.snapshot.traversal import Step, with_contents

_TEST_FILE = re.compile(r"^tests?($|_)|[._-](test|spec)$|(Tests?|Spec)$")
_SENDS_A_REQUEST = re.compile(
    r"(?i:\b(?:\w*client\w*(?:\(\))?|request\([\w.()]*\)|agent|browser|page|\w*mvc)\s*\.\s*"
    r"(?:get|post|put|patch|delete|head|options|open|request|generic|perform|goto)(?:async)?\()"
    r"|\.(?:ServeHTTP|inject)\(|\bthis->(?:get|post|put|patch|delete)(?:Json)?\("
    r"|^\s*(?:get|post|put|patch|delete|visit) ",
    re.MULTILINE,
)
_DOTTED_STRING = re.compile(r"""["']([A-Za-z_]\w*(?:[.:]\w+)+)["']""")
_PASSIVE = frozenset({"property", "staticmethod", "classmethod", "cached_property", "setter", "Override", "overload"})
_PLACED_CAUSES = ("unresolved_calls", "unresolved_uses", "reflection", "runtime_value", "syntax_error", "callback")
"""Gaps that hide only what the code at their own place does."""


class Selection:
    def __init__(self, revision: Revision, edited: Iterable[int], users: Iterable[int], doubts: Iterable[str]) -> None:
        """`users` are known to depend on a change. Each of `doubts` is a reason to run every test."""
        self._revision, self._network = revision, revision.network
        self._towards_tests = towards_tests(self._network)
        self._reached: set[int] = set()
        self.reasons = list(doubts)
        """Why every test is chosen, if it is."""
        self.widened_by: list[Gap] = []
        for number in edited:
            vertex = revision.vertex(number)
            if (
                vertex.label in ("Module", "Variable")
                and vertex.kind != "field"
                and set(self._onward(number)) <= {number}
            ):
                self._doubt(number, "is not seen to be used, so a framework may read it")
        self._spread(sorted(users))

    @cached_property
    def every_file(self) -> set[str]:
        revision = self._revision
        tests = (number for number in revision.numbers.values() if revision.vertex(number).is_test)
        paths = {revision.vertex(number).path for number in tests if self._is_run_by_a_runner(number)}
        return {path for path in paths if path and path in revision.modules}

    @cached_property
    def files(self) -> list[str]:
        if self.reasons:
            return sorted(self.every_file)
        reached = map(self._revision.vertex, filter(self._revision.is_own, self._reached))
        paths = {vertex.path for vertex in reached if vertex.is_test}
        return sorted(self.every_file.intersection(paths))

    def _is_run_by_a_runner(self, number: int) -> bool:
        """A file may inherit all its tests, so its name counts too."""
        vertex = self._revision.vertex(number)
        return is_test_case(self._network, number) or (
            vertex.label == "Module" and bool(_TEST_FILE.search(vertex.name))
        )

    def _spread(self, origins: list[int]) -> None:
        """Whatever holds a gap is taken to use what the gap may hide, and the search goes on from there."""
        seen: set[Gap] = set()
        while origins and not self.reasons:
            fresh = self._walk(origins)
            found = GapCheck(self._revision.reader).into_walk(fresh).found
            gaps = {gap for project, gap in found if project == self._revision.project}
            if any(self._revision.vertex(number).label == "Route" for number in fresh):
                gaps.update(self.unfollowed_requests)
            gaps -= seen
            seen |= gaps
            self.widened_by += sorted(gaps)
            origins = [holder for gap in sorted(gaps) for holder in self._holders(gap)]

    def _walk(self, origins: list[int]) -> list[int]:
        """The project's vertices that were not reached before."""
        fresh = [number for number in dict.fromkeys(origins) if number not in self._reached]
        self._reached.update(fresh)
        for number in fresh:
            onward = set(self._onward(number))
            self._check_for_outside_callers(number, is_dead_end=not onward - {number})
            fresh += (unseen := sorted(onward - self._reached))
            self._reached.update(unseen)
        return [number for number in fresh if self._revision.is_own(number)]

    def _onward(self, number: int) -> Iterator[int]:
        for step in self._towards_tests(number):
            yield step.reached
            if self._runs_on_loading(step) and self._revision.is_own(step.reached):
                module = self._revision.modules[self._revision.vertex(step.reached).path or ""]
                if set(self._loaders(module)) <= {module}:
                    self._doubt(module, "runs it when it is loaded, and is not seen to be imported")
                yield module
        vertex, owner = self._revision.vertex(number), self._network.owner(number)
        if vertex.label == "Module":
            yield from self._loaders(number)
        elif vertex.label == "External":
            yield from (arc.source for arc in self._network.incoming(number, "IMPORTS", "RAISES", "CATCHES"))
        elif owner is not None and vertex.is_test and any(self._network.incoming(owner, "INHERITS_FROM")):
            yield owner

    def _runs_on_loading(self, step: Step) -> bool:
        """A call at the top of a file or in the body of a class, or a decorator."""
        user = self._revision.vertex(step.reached)
        if user.label in ("Module", "Class") and step.arcs[-1].type in ("CALLS", "INSTANTIATES"):
            return True
        return user.label in CODE and self._revision.vertex(step.origin).name in user.decorators

    def _loaders(self, module: int) -> Iterator[int]:
        """The modules that load this one, with an import or without."""
        yield from (arc.source for arc in self._network.incoming(module, "IMPORTS"))
        vertex = self._revision.vertex(module)
        folder = dirname(vertex.path or "")
        if vertex.language == "python" and (vertex.path or "").endswith(("__init__.py", "conftest.py")):
            prefix = f"{folder}/" if folder else ""
            yield from (each for path, each in self._revision.modules.items() if path.startswith(prefix))
        elif vertex.language == "go":
            yield from (each for path, each in self._revision.modules.items() if dirname(path) == folder)

    def _check_for_outside_callers(self, number: int, *, is_dead_end: bool) -> None:
        vertex = self._revision.vertex(number)
        if vertex.label not in ("Class", "Function") or not self._revision.is_own(number):
            return
        if vertex.is_test:
            if is_dead_end and vertex.path not in self.every_file:
                self._doubt(number, "supports tests, and is not seen to be used")
        elif vertex.qualified_name in self._dotted_strings:
            self._doubt(number, "is named in a string, so a framework may run it")
        elif is_dead_end and self._may_be_registered(number):
            self._doubt(number, "may be run by a framework or a command")

    def _may_be_registered(self, number: int) -> bool:
        vertex = self._revision.vertex(number)
        is_decorated = any(name.rpartition(".")[2] not in _PASSIVE for name in vertex.decorators)
        is_started = any(self._network.incoming(number, "STARTS")) or any(self._network.outgoing(number, "CONSUMES"))
        return vertex.is_hook or is_decorated or is_started or any(self._network.outgoing(number, "INHERITS_FROM"))

    def _doubt(self, number: int, clause: str) -> None:
        vertex = self._revision.vertex(number)
        if not (vertex.is_test and vertex.path in self.every_file):
            self.reasons.append(f"{vertex.path if vertex.label == 'Module' else vertex.qualified_name} {clause}")

    def _holders(self, gap: Gap) -> list[int]:
        module = self._revision.modules.get(gap.path)
        if module is None or gap.cause not in _PLACED_CAUSES:
            self.reasons.append(f"{gap.path}: {gap.reason}")
            return []
        holder = self._revision.numbers.get(gap.holder)
        if holder is not None:
            return [holder]
        # Only the first line that mentions a name is known.
        contents = with_contents(self._network, [module])
        if len(gap.names) != 1 or "*" in gap.names[0]:
            return contents
        return [each for each in contents if any(gap.names[0] in n for n in self._revision.own_lines(each).values())]

    @cached_property
    def _dotted_strings(self) -> set[str]:
        texts = self._texts(path for path, each in self._revision.modules.items() if not self._is_test(each))
        return {name.replace(":", ".") for _, text in texts for name in _DOTTED_STRING.findall(text)}

    @cached_property
    def unfollowed_requests(self) -> list[Gap]:
        """The test files that seem to send more requests than were matched to routes."""
        revision, matched = self._revision, Counter[str | None]()
        for route in self._network.labelled("Route"):
            for arc in self._network.incoming(route, "REQUESTS"):
                matched[revision.vertex(arc.source).path] += len(arc.lines)
        texts = self._texts(path for path, module in revision.modules.items() if self._is_test(module))
        reason = "a test's request could not be matched to a route"
        unmatched = (path for path, text in texts if len(_SENDS_A_REQUEST.findall(text)) > matched[path])
        return [Gap("runtime_value", path, 0, reason, ("REQUESTS",)) for path in unmatched]

    def _is_test(self, number: int) -> bool:
        return self._revision.vertex(number).is_test

    def _texts(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        return self._revision.reader.texts(self._revision.project, set(paths))


def untested(revision: Revision, origins: Collection[int]) -> set[int]:
    """Those to which no test has a way."""
    rule, queue = towards_tests(revision.network), list(origins)
    runs: dict[int, list[int]] = {origin: [] for origin in origins}
    for number in queue:
        for step in rule(number):
            if step.reached not in runs:
                queue.append(step.reached)
            runs.setdefault(step.reached, []).append(number)
    tested = [number for number in runs if revision.vertex(number).is_test]
    seen = set(tested)
    for number in tested:
        tested += (unseen := set(runs[number]) - seen)
        seen |= unseen
    return set(origins) - seen
