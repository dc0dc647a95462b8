"""Whether an answer is complete. An analysis says which facts it rests on, and is told the gaps that may hide one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from codewitness.analyses import caveats
from codewitness.analyses.impact.outside_callers import unseen_callers
from codewitness.answer import Answer
from codewitness.graph.gaps import Gap
from codewitness.graph.vertices import Vertex
from codewitness.graph.vocabulary import FULLY_READ, RELATIONSHIPS, USES
from codewitness.snapshot.gaps import CALLS, ProjectGaps, as_gap, can_use
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Walk, along, closure
from codewitness.text.names import NAME

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

Where = Callable[[str, Gap], bool]
"""Whether a project's gap lies in the part of the code that a question is about."""

_ByName = Mapping[str, list[int]]

_BASES = ("INHERITS_FROM", "IMPLEMENTS")


def _anywhere(project: str, gap: Gap) -> bool:
    return True


class GapCheck:
    """A fact is a label or a relationship of the schema. A vertex is a number in the reader's network."""

    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self._found: set[tuple[str, Gap]] = set()
        self._receivers: dict[int, set[int]] = {}
        self._calls: dict[int, set[tuple[str, int]]] = {}

    @property
    def is_blind(self) -> bool:
        return bool(self._found)

    @property
    def found(self) -> frozenset[tuple[str, Gap]]:
        """Each gap so far, with its project."""
        return frozenset(self._found)

    def all_of(self, facts: Collection[str], where: Where = _anywhere) -> GapCheck:
        """The answer rests on every one of these facts."""
        for snapshot in self._reader.snapshots:
            known = ProjectGaps(self._reader, snapshot.project)
            gaps = known.everywhere()
            if _hides(CALLS, facts):
                gaps += map(as_gap, known.calls())
            if "REQUESTS" in facts:
                gaps += known.in_templates()
            if "Middleware" in facts:
                gaps += self._unseen_middleware(snapshot.project)
            self._add(snapshot.project, (gap for gap in gaps if _hides(gap.hides, facts)), where)
        return self

    def _unseen_middleware(self, project: str) -> list[Gap]:
        """No reader knows all the ways to add some, so any project with a route may have more."""
        reason = "middleware that a library or a helper adds is not seen"
        routes = (each for each in self._network.labelled("Route") if self._network.project(each) == project)
        first = next((self._network.vertices[each] for each in routes), None)
        return [Gap("implicit_calls", first.path or "", 0, reason, ("Middleware",))] if first else []

    def into_named(self, facts: Collection[str], names: Collection[str], where: Where = _anywhere) -> GapCheck:
        """It rests on every such fact about anything that has one of these names."""
        for snapshot in self._reader.snapshots:
            gaps = (gap for gap, _ in ProjectGaps(self._reader, snapshot.project).naming(names))
            self._add(snapshot.project, (gap for gap in gaps if _hides(gap.hides, facts)), where)
        return self

    def into(self, facts: Collection[str], vertices: Iterable[int], where: Where = _anywhere) -> GapCheck:
        """It rests on every such edge that leads to one of these vertices."""
        for project, members in self._by_project(vertices).items():
            by_name = defaultdict(list)
            for vertex in members:
                by_name[self._mentioned_as(vertex)].append(vertex)
            for user, names in self._within_reach(project, by_name):
                self._add(user, self._reaching(ProjectGaps(self._reader, user), names, facts), where)
            if "CALLS" in facts and "REFERENCES" not in facts:
                self._found.update(gap for vertex in members for gap in self._unnamed_calls(vertex))
            if "RAISES" in facts and "REFERENCES" not in facts:
                self._found.update(gap for vertex in members for gap in self._raised_by_others(vertex) if where(*gap))
            self._add(project, self._shallow(facts, members))
        return self

    def _reaching(self, known: ProjectGaps, by_name: _ByName, facts: Collection[str]) -> Iterator[Gap]:
        @cache
        def exposed_to(hidden: tuple[str, ...]) -> _ByName:
            """The vertices that one of these hidden facts could lead to."""
            labels = {label for fact in facts if _hides(hidden, (fact,)) for label in _reached_by(fact)}
            exposed = defaultdict(list)
            for name, members in by_name.items():
                for vertex in members:
                    if not hidden or self._network.vertices[vertex].label in labels:
                        exposed[name].append(vertex)
            return exposed

        for gap, names in known.naming(by_name):
            exposed = exposed_to(gap.hides)
            if any(self._may_reach(gap, vertex) for name in exposed.keys() & names for vertex in exposed[name]):
                yield gap

    def _within_reach(self, project: str, by_name: _ByName) -> Iterator[tuple[str, _ByName]]:
        """What each project can use of one: all by depending on its package, and else its routes and topics."""
        yield project, by_name
        if len(self._reader.snapshots) == 1:
            return
        from codewitness.snapshot.links import users_of

        users, ports = users_of(self._reader, project), {}
        for name, members in by_name.items():
            if offered := [each for each in members if self._network.vertices[each].label in ("Route", "Topic")]:
                ports[name] = offered
        for other in (each.project for each in self._reader.snapshots if each.project != project):
            if other in users or ports:
                yield other, by_name if other in users else ports

    def out_of(self, facts: Collection[str], vertices: Iterable[int], *, with_externals: bool = False) -> GapCheck:
        """It rests on every such edge that leaves one of these vertices, for the project's symbols or any."""
        for project, members in self._by_project(vertices).items():
            if "RELATES_TO" in facts:
                # Either end may declare a relation.
                self.into(("RELATES_TO",), members)
            known = ProjectGaps(self._reader, project)
            holders = [self._network.vertices[vertex] for vertex in members]
            if _hides(CALLS, facts):
                self._add(project, self._calls_in(known, holders, with_externals))
            for holder in holders:
                gaps = (gap for gap in known.in_file(holder.path or "") if _hides(gap.hides, facts))
                self._add(project, (inner for gap in gaps for inner in self._inside(gap, holder)))
            self._add(project, self._shallow(facts, members))
        return self

    def _calls_in(self, known: ProjectGaps, holders: Collection[Vertex], with_externals: bool) -> Iterator[Gap]:
        ids = {holder.id for holder in holders}
        paths = {holder.path for holder in holders if holder.path}
        for call in (call for path in paths for call in known.calls().in_file(path)):
            # A bare name that is not bound is a variable, and may hold any function.
            if call.caller in ids and (with_externals or not call.is_member or call.name in self._names):
                yield as_gap(call)

    def into_walk(self, vertices: Iterable[int]) -> GapCheck:
        """It rests on all that uses these vertices, by any edge, or the methods that they override."""
        walk = Walk(self._network, vertices).spread(along(self._network, "OVERRIDES"))
        for vertex in walk.depths:
            self._add(self._network.project(vertex), unseen_callers(self._reader, vertex))
        return self.into((*USES, "HANDLES", "OVERRIDES"), walk.depths)

    def qualify(self, answer: Answer) -> Answer:
        """Sets `complete`. If it is false, the prose says why before any row, and a caveat names each place."""
        answer.complete = not self._found
        if self._found:
            gaps = self._placed()
            opening, line_end, rest = (answer.answer or "").partition("\n")
            answer.answer = caveats.with_admission(opening, gaps) + line_end + rest
            answer.caveats = [*caveats.notices(gaps), *answer.caveats]
        return answer

    def _placed(self) -> list[Gap]:
        if len(self._reader.snapshots) == 1:
            return sorted(gap for _, gap in self._found)
        return sorted(gap.but(path=f"{project}/{gap.path}") for project, gap in self._found)

    def _add(self, project: str, gaps: Iterable[Gap], where: Where = _anywhere) -> None:
        self._found.update((project, gap) for gap in gaps if where(project, gap))

    @cached_property
    def _network(self) -> Network:
        return network_of(self._reader)

    @cached_property
    def _names(self) -> set[str]:
        return {vertex.name for vertex in self._network.vertices if vertex.label in ("Class", "Function", "Variable")}

    def _by_project(self, vertices: Iterable[int]) -> dict[str, list[int]]:
        grouped = defaultdict(list)
        for vertex in vertices:
            grouped[self._network.project(vertex)].append(vertex)
        return grouped

    def _mentioned_as(self, number: int) -> str:
        """A constructor is called by its class's name, and a route or a topic is known by its last word."""
        vertex = self._network.vertices[number]
        if vertex.kind == "constructor" and (owner := self._network.owner(number)) is not None:
            return self._network.vertices[owner].name
        return vertex.name if vertex.language else ["", *NAME.findall(vertex.name)][-1]

    def _may_reach(self, gap: Gap, number: int) -> bool:
        vertex = self._network.vertices[number]
        if vertex.language and not can_use(gap, vertex.language):
            return False
        if gap.cause == "unresolved_calls" and (gap.holder, gap.line) in self._calls_of(number):
            # The call may have further targets, but this one is known.
            return False
        owner = self._network.owner(number)
        if owner is not None and self._network.vertices[owner].label == "Function" and self._is_local(number):
            return gap.path == vertex.path and gap.cause != "reflection"
        receiver = self._network.number(self._network.project(number), gap.receiver) if gap.receiver else None
        if receiver is not None and not self._may_be_of_any_type(vertex, owner):
            return owner is not None and receiver in self._receivers_of(owner)
        if gap.cause == "reflection" and gap.names == ("*",):
            # Any member of any object: a public method, then, and no module's function or helper.
            return vertex.is_public and vertex.kind in ("method", "constructor", "field", "class")
        return True

    def _may_be_of_any_type(self, member: Vertex, owner: int | None) -> bool:
        """A Rust impl block can name its type in a way that is not followed, such as `<A as B>::C`."""
        is_method = member.language == "rust" and member.kind == "method"
        return is_method and owner is not None and self._network.vertices[owner].kind in ("alias", "module")

    def _is_local(self, number: int) -> bool:
        """Whether no other file can name what a function defines. It can name the member of an object that escapes."""
        is_used_by_name = any(self._network.incoming(number, *USES))
        return is_used_by_name and not self._network.vertices[number].is_hook

    def _calls_of(self, number: int) -> set[tuple[str, int]]:
        """The id of the caller and the line of each call of a function, or instantiation of a class."""
        if number not in self._calls:
            network = self._network
            arcs = (arc for label in CALLS for arc in network.incoming(number, label))
            self._calls[number] = {(network.vertices[arc.source].id, line) for arc in arcs for line in arc.lines}
        return self._calls[number]

    def _receivers_of(self, owner: int) -> set[int]:
        """The classes and modules through which a member of this one is reached."""
        if owner not in self._receivers:
            network = self._network
            below = [owner, *closure(network, owner, *_BASES, backwards=True)]
            # A mixin gets members from its subclasses' other bases.
            related = Walk(network, below).spread(along(network, *_BASES)).depths
            # A package's front module offers what it imports.
            importers = (arc.source for arc in network.incoming(owner, "IMPORTS"))
            fronts = (each for each in importers if network.vertices[each].name in ("__init__", "index"))
            self._receivers[owner] = {*related, *fronts}
        return self._receivers[owner]

    def _unnamed_calls(self, number: int) -> Iterator[tuple[str, Gap]]:
        """A function that is used as a value may be called under another name, and an operator's under none."""
        network, vertex = self._network, self._network.vertices[number]
        if vertex.label != "Function" or any("property" in name for name in vertex.decorators):
            return
        if vertex.kind == "method" and vertex.name.startswith("__") and vertex.name.endswith("__"):
            reason = f"the language calls `{vertex.name}` without naming it"
            yield network.project(number), Gap("implicit_calls", vertex.path or "", vertex.start_line or 0, reason)
        calls = {(arc.source, line) for arc in network.incoming(number, "CALLS") for line in arc.lines}
        if vertex.kind == "function" and vertex.is_hook and not calls:
            reason = f"`{vertex.name}` is in an object that is handed on"
            yield network.project(number), Gap("implicit_calls", vertex.path or "", vertex.start_line or 0, reason)
        for arc in network.incoming(number, "REFERENCES"):
            project, path = network.project(arc.source), network.vertices[arc.source].path or ""
            for line in (line for line in arc.lines if (arc.source, line) not in calls):
                yield project, Gap("callback", path, line, "it is used as a value", names=(vertex.name,))

    def _raised_by_others(self, number: int) -> Iterator[tuple[str, Gap]]:
        """An exception that a function only makes or names may be thrown for it, as by `orElseThrow(Gone::new)`."""
        network, name = self._network, self._network.vertices[number].name
        known = {arc.source for arc in network.incoming(number, "RAISES", "CATCHES")}
        for arc in network.incoming(number, "INSTANTIATES", "REFERENCES"):
            user = network.vertices[arc.source]
            is_expected_by_a_test = user.is_test and arc.type == "REFERENCES"
            if user.label == "Function" and arc.source not in known and arc.lines and not is_expected_by_a_test:
                reason = f"`{name}` is handed on, and may be raised"
                yield network.project(arc.source), Gap("runtime_value", user.path or "", arc.lines[0], reason)

    def _shallow(self, facts: Collection[str], members: Iterable[int]) -> Iterator[Gap]:
        if _hides(("REFERENCES", "OVERRIDES", "RAISES", "CATCHES"), facts):
            paths = {each.language: each.path for each in map(self._network.vertices.__getitem__, members)}
            for language, path in paths.items():
                if language and path and language not in FULLY_READ:
                    reason = f"in {language}, callbacks, exceptions and overrides may be missed"
                    yield Gap("partial_language", path, 0, reason)

    def _inside(self, gap: Gap, holder: Vertex) -> Iterator[Gap]:
        """The part of a gap that lies in a symbol's code."""
        if gap.holder:
            if gap.holder == holder.id:
                yield gap
        elif gap.cause == "unresolved_uses":
            # Only a name's first line is kept, and it may be mentioned again further down.
            for name, line in zip(gap.names, gap.lines, strict=True):
                if name in self._names and line <= (holder.end_line or line):
                    yield gap.but(names=(name,), line=line, lines=())
        else:
            yield gap


def _hides(hidden: Collection[str], facts: Collection[str]) -> bool:
    return not hidden or any(fact in hidden for fact in facts)


def _reached_by(fact: str) -> tuple[str, ...]:
    """The labels from which a walk towards dependents follows an edge. A route depends on its handler."""
    relationship = RELATIONSHIPS[fact]
    return relationship.targets + relationship.sources if fact in ("HANDLES", "CONSUMES") else relationship.targets
