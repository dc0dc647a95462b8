"""Turns a logical form into a plan, by linking its names and walking out from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names, texts
from codewitness.analyses.lookup.linking import Target, Unlinked, link, meanings, near_words
from codewitness.analyses.query.following import Follower
from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Depth, Form, Has, Is, Not, Related, Times
from codewitness.analyses.query.plan import Among, Group, Holding, Link, Negation, SameFile, Selection, Test, Within
from codewitness.analyses.query.terms import MEANINGS, NESTING, PLACES, REACHING, SORTS, Relation
from codewitness.analyses.query.to_cypher import Compiler
from codewitness.analyses.symbols import Symbol, in_order
from codewitness.answer import Notice
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

LANGUAGES_OWN_DECORATORS = (
    *("classmethod", "staticmethod", "property", "cached_property", "abstractmethod", "dataclass", "fixture"),
    *("Deprecated", "Override", "test", "Test"),
)
"""Their spelling needs no check, so a project that has none of them gets an empty answer."""


def linkable_labels(form: Form, relation: Relation | None = None) -> tuple[str, ...]:
    """The labels that the form's name may have, at the far end of a relation or on its own."""
    labels = SORTS["anything" if form.kind == "code" else form.kind].labels
    if form.kind in ("function", "method", "module", "class", "type", "interface", "trait"):
        labels += ("External",)
    if relation is None:
        return tuple(label for label in labels if label != "External" or form.kind == "external")
    allowed = (*MEANINGS[relation].far, "Class") if relation == "calls" else MEANINGS[relation].far
    labels = tuple(label for label in labels if label in allowed) or allowed
    takes_folders = relation in ("imports", "imported_by") or (relation == "within" and form.kind != "module")
    return (*labels, "Folder") if takes_folders and "Module" in labels else labels


class Planner:
    def __init__(self, reader: SnapshotReader) -> None:
        self.reader = reader
        self.titles: dict[str, str] = {}
        """For each name as it was written, its full spelling."""
        self.caveats: list[Notice] = []

    def plan(self, form: Form, relation: Relation | None = None) -> Selection:
        tests = [self._test(condition, form) for condition in form.where]
        if form.symbol is None:
            sort = SORTS[form.kind]
            if relation and form.kind == "anything" and set(sort.labels).isdisjoint(MEANINGS[relation].far):
                return Selection(MEANINGS[relation].far, tests=tests)
            return Selection(sort.labels, sort.kinds, tests=tests)
        named = self._symbols(self._link(form, relation), relation)
        return Selection(tuple(sorted({symbol.label for symbol in named})), named=named, tests=tests)

    def members(self, selection: Selection) -> tuple[Symbol, ...]:
        if selection.named and not selection.tests:
            return selection.named
        network = network_of(self.reader)
        return tuple(in_order(Symbol.from_vertex(network, vertex) for vertex in self.vertices(selection)))

    def vertices(self, selection: Selection) -> list[int]:
        network = network_of(self.reader)
        if (link := self.walked_across(selection)) is not None:
            reached = ((number, network.vertices[number]) for number in sorted(link.ways))
            kinds = selection.kinds
            return [at for at, each in reached if each.label in selection.labels and (not kinds or each.kind in kinds)]
        rows = self.reader_for(selection).query(*Compiler(self.reader).ids(selection))
        numbers = (network.number(row["project"], row["id"]) for row in rows)
        return sorted(number for number in numbers if number is not None)

    def walked_across(self, selection: Selection) -> Link | None:
        """The only test of a selection over several projects, if the walk has already found all that pass it."""
        link = selection.anchor
        if len(self.reader.snapshots) == 1 or selection.named or len(selection.tests) > 1 or not isinstance(link, Link):
            return None
        return link if link.least and not link.fits_a_pattern else None

    def reader_for(self, selection: Selection) -> SnapshotReader:
        """That of the one project which holds all of a selection, if any. Several need a combined database."""
        if len(self.reader.snapshots) == 1:
            return self.reader
        projects, link = {symbol.project for symbol in selection.named}, selection.anchor
        if not projects and isinstance(link, Link):
            projects = {*map(network_of(self.reader).project, link.ways), *(each.project for each in link.origins)}
        return self.reader.about(*projects) if len(projects) == 1 else self.reader

    def _link(self, form: Form, relation: Relation | None) -> Target:
        written = form.symbol or ""
        labels = linkable_labels(form, relation)
        may_be_module = relation in ("imports", "imported_by") and "/" not in written
        if may_be_module and meanings(self.reader, written, ("Module", "External")):
            labels = tuple(label for label in labels if label != "Folder")
        target = link(self.reader, written, labels)
        self.titles[written] = target.title
        self.caveats += target.caveats
        return target

    def _symbols(self, target: Target, relation: Relation | None) -> tuple[Symbol, ...]:
        """The target's symbols, and for a package or folder, those that it holds."""
        first = target.first
        if first.label == "External" and relation in ("imports", "uses") and len(target.ids) == 1:
            return tuple(in_order((*target.symbols, *names.externals_under(self.reader, first.qualified_name))))
        if first.label == "Folder" and relation in ("imports", "imported_by"):
            inside = self.members(Selection(("Module",), tests=[Within(first)]))
            return inside or target.symbols
        return target.symbols

    def _test(self, condition: Condition, near: Form) -> Test:
        match condition:
            case Has("text", _, str(text)):
                return self._holding(text, SORTS[near.kind].labels)
            case Has():
                return self._has(condition)
            case Is(form):
                return self.plan(form)
            case Not(inner):
                return Negation(self._test(inner, near))
            case AllOf(conditions):
                return Group([self._test(each, near) for each in conditions], needs_all=True)
            case AnyOf(conditions):
                return self._either([self._test(each, near) for each in conditions])
            case Related():
                return self._related(condition, near)

    def _related(self, condition: Related, near: Form) -> Test:
        relation, to = condition.relation, condition.to
        far = self.plan(to, relation)
        if relation in NESTING and (by_place := self._by_place(relation, near, far)):
            return by_place
        if relation == "calls" and far.labels == ("Class",):
            relation = "instantiates"
        meaning = MEANINGS[relation]
        found = Link(relation, meaning.types, meaning.backwards, far, times=condition.times, scope=condition.scope)
        depth: Depth = condition.depth
        if relation in NESTING or (relation in REACHING and depth == 1):
            depth = "any"
        if relation in NESTING and (to if relation == "contains" else near).kind == "code":
            found.least = 0
        self._follow(found, depth)
        is_open = not (found.origins or far.tests or far.kinds or found.times) and found.scope == "any"
        return self._with_joined_edges(found) if is_open else found

    def _with_joined_edges(self, found: Link) -> Test:
        """A link that was not walked is left to the engine, which lacks the edges between projects."""
        network = network_of(self.reader)
        ends = [
            (arc.target, arc.source) if found.backwards else (arc.source, arc.target)
            for arc in network.joined(*found.types)
        ]
        near = {near for near, far in ends if network.vertices[far].label in found.far.labels}
        symbols = tuple(in_order(Symbol.from_vertex(network, each) for each in near))
        return Group([found, Among(symbols)], needs_all=False) if symbols else found

    def _follow(self, found: Link, depth: Depth) -> None:
        far = found.far
        if found.scope == "itself":
            Follower(self.reader, found).follow_loops(depth)
            return
        if found.scope == "every":
            found.times = Times(">=", max(1, len(self.members(far))))
        elif found.relation in ("calls", "uses") and far.named and not far.tests:
            Follower(self.reader, found).add_bases()
        # Where any far end will do, one edge is enough, however deep the relation may go.
        takes_any = depth == 1 or set(MEANINGS[found.relation].far) - set(PLACES) <= set(far.labels)
        if far.named or far.tests or far.kinds or not takes_any or found.relation in REACHING:
            found.origins = self.members(far)
            Follower(self.reader, found).follow(depth)

    def _by_place(self, relation: Relation, near: Form, far: Selection) -> Test | None:
        """What lies in a file or under a folder goes by its path, and not by edges."""
        if relation == "contains":
            if set(SORTS[near.kind].labels) <= set(PLACES):
                files = {(each.project, each.path) for each in self.members(far)}
                places = self.members(Selection(SORTS[near.kind].labels))
                return Among(_holders(places, files))
            return SameFile(far) if near.kind == "module" else None
        if set(far.labels) <= set(PLACES):
            return Group([Within(place) for place in self.members(far)], needs_all=False)
        if far.labels != ("Module",):
            return None
        if not far.named:
            return SameFile(far)
        return Group([Within(far.named[0]), SameFile(far)], needs_all=True) if far.tests else Within(far.named[0])

    def _either(self, tests: list[Test]) -> Test:
        """Links that differ only in whom they name become one, from which a query can start."""
        links = [test for test in tests if isinstance(test, Link) and _is_plain(test)]
        if len(links) < len(tests) or len({link.relation for link in links}) > 1:
            return Group(tests, needs_all=False)
        first = links[0]
        named = tuple(in_order(symbol for each in links for symbol in each.origins))
        far = Selection(tuple(sorted({symbol.label for symbol in named})), named=named)
        merged = Link(first.relation, first.types, first.backwards, far, origins=named)
        Follower(self.reader, merged).follow(1)
        return merged

    def _holding(self, text: str, labels: Sequence[str]) -> Holding:
        network, found = network_of(self.reader), sorted(texts.occurrences(self.reader, text))
        holders = texts.holders(self.reader, found, labels)
        outside = [each for each in found if network.number(each.project, f"Module:{each.path}") is None]
        message = f"`{text}` was sought as text, so a comment or a namesake counts, and another spelling does not."
        self.caveats.append(Notice("by_text", message))
        return Holding(tuple(in_order(set(holders.values()))), holders, outside)

    def _has(self, condition: Has) -> Test:
        """Check that a name or decorator exists, lest a slip in it pass for an empty answer."""
        value = condition.value
        if not isinstance(value, str):
            return condition
        if (condition.property, condition.test) == ("project", "="):
            projects = [snapshot.project for snapshot in self.reader.snapshots]
            if value not in projects:
                raise _missing(value, "No project that was asked about is named", projects)
        if (condition.property, condition.test) == ("name", "=") and not names.exists(self.reader, value):
            raise _missing(value, "Nothing is named", names.all_names(self.reader, SORTS["symbol"].labels))
        if condition.property != "decorators" or value in LANGUAGES_OWN_DECORATORS:
            return condition
        used = names.all_decorators(self.reader)
        last = value.rpartition(".")[2]
        is_imported = last != value and bool(meanings(self.reader, value))
        if is_imported and last in used:
            return Has("decorators", "contains", last)
        if value not in used and not meanings(self.reader, value):
            raise _missing(value, "Nothing is decorated with", used)
        return condition


def _missing(written: str, opening: str, known: Sequence[str]) -> Unlinked:
    near = near_words(written, known)
    advice = f" Near names: {', '.join(f'`{name}`' for name in near)}." if near else ""
    return Unlinked("not_found", written, f"{opening} `{written}`.{advice}", [{"name": n, "symbol": n} for n in near])


def _holders(places: Sequence[Symbol], files: Iterable[tuple[str, str | None]]) -> tuple[Symbol, ...]:
    """The places that hold any of these files. Of services that nest, only the innermost does."""
    found = set()
    for project, path in files:
        around = sorted((place for place in places if _holds(place, project, path)), key=lambda each: each.path or "")
        found.update(around[-1:] if around and around[0].label == "Service" else around)
    return tuple(in_order(found))


def _holds(place: Symbol, project: str, path: str | None) -> bool:
    return project == place.project and (not place.path or f"{path}".startswith(f"{place.path}/"))


def _is_plain(found: Link) -> bool:
    is_direct = found.least == found.depth == 1 and found.scope == "any" and not found.wants_chains
    return is_direct and bool(found.far.named) and not (found.far.tests or found.times or found.bases)
