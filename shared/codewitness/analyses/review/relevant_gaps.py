"""Of the gaps that match some code by name, those through which a test could run it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.impact import outside_callers as outside
from codewitness.analyses.review.hidden_users import HiddenUsers
from codewitness.graph.gaps import Gap
from codewitness.graph.vertices import Vertex
from codewitness.snapshot.comparison import Revision
from codewitness.snapshot.traversal import closure, with_contents

SAMPLES = re.compile(r"(docs?|examples?|samples?|demos?|benchmarks?)/")
_PLACED_CAUSES = frozenset(
    {"unresolved_calls", "unresolved_uses", "reflection", "runtime_value", "syntax_error", "callback"}
    | {"ambiguous_link", "unread_link"}
)
"""Gaps that hide only what the code at their own place does."""


class RelevantGaps:
    def __init__(self, revision: Revision, hidden: HiddenUsers) -> None:
        self._revision, self._hidden = revision, hidden

    def into(self, numbers: Collection[int], on_known_instances: set[int]) -> set[Gap]:
        """Only a test's own gaps count for the methods `on_known_instances`."""
        vertices = {number: self._revision.vertex(number) for number in numbers}
        routes = {number for number, vertex in vertices.items() if vertex.label == "Route"}
        handlers = self._revision.network.ends("HANDLES")
        views = {number for number, vertex in vertices.items() if vertex.kind == "function" and number in handlers}
        aside = {number for number, vertex in vertices.items() if self._is_aside(vertex.path)} - routes
        aside |= on_known_instances
        gaps = set(self._able_to_run(vertices.keys() - routes - views - aside))
        # Other code runs a test's helper only once a test has handed it over, and a view only by its route.
        # A method of a test class brings its class, and so all the tests that can have an instance.
        aside = {number for number in aside if not (vertices[number].is_test and vertices[number].kind == "method")}
        gaps.update(gap for gap in self._matching(aside | views) if self._is_aside(gap.path))
        # A template that names a route only links to it.
        gaps.update(gap for gap in self._matching(routes) if gap.path not in self._revision.templates)
        if any(vertices[number].name.startswith(("GET ", "ANY ")) for number in routes):
            gaps.update(self._hidden.followed_redirects)
        return gaps.union(self._hidden.unfollowed_requests if routes else ())

    def in_templates(self, names: Collection[str]) -> list[Gap]:
        found = self._own(GapCheck(self._revision.reader).into_named(["CALLS"], names))
        return sorted(gap for gap in found if gap.path in self._revision.templates)

    def holders(self, gap: Gap) -> list[int] | None:
        """The code that runs whatever a gap hides. None if that is not known."""
        revision = self._revision
        if gap.path in revision.templates:
            return self._hidden.rendering(gap.path)
        module = revision.modules.get(gap.path)
        is_an_unread_client = gap.cause == "unknown_framework" and gap.hides == ("REQUESTS",)
        if module is None or not (gap.cause in _PLACED_CAUSES or is_an_unread_client):
            return None
        if "Route" in gap.hides:
            return self._hidden.requesting_anything
        if (holder := revision.number(gap.holder)) is not None:
            return [holder]
        # Only the first line that mentions a name is known.
        if gap.cause == "unresolved_uses":
            return list(self._hidden.reading(gap.names[0], module))
        return with_contents(revision.network, [module])

    def is_sent_by_their_server(self, gap: Gap, routes: list[Vertex]) -> bool:
        """A server's request to itself arrives only in a test that has it listen on a port."""
        revision, module = self._revision, self._revision.modules.get(gap.path)
        if gap.hides != ("REQUESTS",) or module is None or self._hidden.is_test(gap.path):
            return False
        importers = (module, *closure(revision.network, module, "IMPORTS", backwards=True))
        return {route.path for route in routes} <= {revision.vertex(each).path for each in importers}

    def _able_to_run(self, numbers: Collection[int]) -> Iterator[Gap]:
        by_name, revision = defaultdict(list), self._revision
        for vertex in map(revision.vertex, numbers):
            by_name[vertex.name].append(vertex)
        may_consume = any(map(self._may_be_a_consumer, numbers))
        for gap in self._matching(numbers):
            if gap.cause == "unread_file" and gap.names[0] in by_name:
                is_able = any(self._hidden.may_use(gap.path, each) for each in by_name[gap.names[0]])
            elif gap.cause == "unknown_framework" and "CONSUMES" in gap.hides:
                # A queue gets any other consumer from code that refers to it, which is an edge.
                is_able = may_consume
            else:
                is_able = not outside.is_a_closed_migration(revision, gap.path)
            if is_able:
                yield gap

    def _may_be_a_consumer(self, number: int) -> bool:
        """Whether it has a decorator whose purpose is not known."""
        network, vertex = self._revision.network, self._revision.vertex(number)
        if not outside.registers(vertex.decorators) or number in network.ends("HANDLES"):
            return False
        return not (outside.is_for_templates(vertex) or outside.is_of_the_admin_site(network, number))

    def _is_aside(self, path: str | None) -> bool:
        return bool(path and (self._hidden.is_test(path) or SAMPLES.match(path)))

    def _matching(self, numbers: Collection[int]) -> Iterator[Gap]:
        # What a framework may run is the selection's own business.
        found = self._own(GapCheck(self._revision.reader).into_walk(numbers))
        return (gap for gap in found if gap.cause != "implicit_calls")

    def _own(self, check: GapCheck) -> Iterator[Gap]:
        return (gap for project, gap in check.found if project == self._revision.project)
