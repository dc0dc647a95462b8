"""Turns a logical form into a plan, by linking its names and walking out from them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names
from codewitness.analyses.lookup.linking import Target, Unlinked, link, meanings, near_words
from codewitness.analyses.query.form import (
    MEANINGS,
    SORTS,
    AllOf,
    AnyOf,
    Condition,
    Depth,
    Form,
    Has,
    Is,
    Not,
    Related,
    Relation,
)
from codewitness.analyses.query.plan import Group, Link, Negation, SameFile, Selection, Test, Within
from codewitness.analyses.query.to_cypher import Compiler
from codewitness.analyses.symbols import Symbol, in_order
from codewitness.analyses.walking import Hop, step, walk
from codewitness.answer import Notice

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
    allowed = MEANINGS[relation].far + {"calls": ("Class",)}.get(relation, ())
    labels = tuple(label for label in labels if label in allowed) or allowed
    takes_folders = relation in ("within", "imports", "imported_by") and "Module" in labels
    return labels + ("Folder",) * (takes_folders and (form.kind != "module" or relation != "within"))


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
            return Selection(sort.labels, sort.kinds, tests=tests)
        named = self._symbols(self._link(form, relation), relation)
        return Selection(tuple(sorted({symbol.label for symbol in named})), named=named, tests=tests)

    def members(self, selection: Selection) -> tuple[Symbol, ...]:
        if selection.named and not selection.tests:
            return selection.named
        query = Compiler(self.reader).members(selection)
        return tuple(in_order(map(Symbol.from_row, self.reader.query(query.cypher, query.parameters))))

    def _link(self, form: Form, relation: Relation | None) -> Target:
        written = form.symbol or ""
        labels = linkable_labels(form, relation)
        if relation in ("imports", "imported_by") and meanings(self.reader, written, ("Module", "External")):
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
        if first.label == "Folder" and relation != "within":
            inside = self.members(Selection(("Module",), tests=[Within(first)]))
            return inside or target.symbols
        return target.symbols

    def _test(self, condition: Condition, near: Form) -> Test:
        match condition:
            case Has():
                return self._has(condition)
            case Is(form):
                return self.plan(form)
            case Not(inner):
                return Negation(self._test(inner, near))
            case AllOf(conditions):
                return Group([self._test(each, near) for each in conditions], needs_all=True)
            case AnyOf(conditions):
                return _either([self._test(each, near) for each in conditions])
            case Related():
                return self._related(condition, near)

    def _related(self, condition: Related, near: Form) -> Test:
        relation, to = condition.relation, condition.to
        far = self.plan(to, relation)
        if relation == "within" and set(far.labels) <= {"Module", "Folder"}:
            if to.symbol is None:
                return SameFile(far)
            return Group([Within(far.named[0]), SameFile(far)], needs_all=True) if far.tests else Within(far.named[0])
        if relation == "contains" and near.kind == "module":
            return SameFile(far)
        if relation == "calls" and far.labels == ("Class",):
            relation = "instantiates"
        meaning = MEANINGS[relation]
        found = Link(relation, meaning.types, meaning.backwards, far, times=condition.times)
        depth: Depth = condition.depth
        if relation in ("contains", "within"):
            depth = "any"
            found.least = 0 if (to if relation == "contains" else near).kind == "code" else 1
        if relation == "calls" and far.named and not far.tests:
            self._add_bases(found)
        is_open = not (far.named or far.tests or far.kinds) and (depth == 1 or set(meaning.far) <= set(far.labels))
        if not is_open:
            self._measure(found, depth)
        return found

    def _measure(self, found: Link, depth: Depth) -> None:
        """Walk from the far end. The edges are the evidence, and the longest shortest way bounds the pattern."""
        found.origins = self.members(found.far)
        backwards = not found.backwards
        first = step(self.reader, found.origins, found.types, backwards=backwards)
        found.hops = [hop for hop in first if not (hop.origin in found.bases and hop.reached in found.super_callers)]
        if depth != 1:
            further = {hop.reached for hop in found.hops} - set(found.origins)
            rest = walk(
                self.reader, further, found.types, backwards=backwards, depth=None if depth == "any" else depth - 1
            )
            found.hops += [hop._replace(depth=hop.depth + 1) for hop in rest if hop.origin not in found.origins]
        distances = {symbol: hops[0].depth for symbol, hops in found.nearest.items()}
        passed = (symbol for symbol, distance in distances.items() if depth == "any" or distance < depth)
        found.walked = (*found.origins, *passed)
        found.depth = max(distances.values(), default=1)

    def _add_bases(self, found: Link) -> None:
        """A call of a base class's method may run the override, unless it names the base's own body."""
        methods = [symbol for symbol in found.far.named if symbol.kind == "method"]
        bases = in_order({hop.reached for hop in walk(self.reader, methods, ("OVERRIDES",))} - set(methods))
        calls = step(self.reader, bases, ("CALLS",), backwards=True)
        super_callers = {hop.reached for hop in calls if self._calls_super(hop)}
        if any(hop.reached not in super_callers for hop in calls):
            found.bases, found.super_callers = tuple(bases), tuple(in_order(super_callers))
            found.far.named += found.bases

    def _calls_super(self, hop: Hop) -> bool:
        caller, method = hop.source, hop.target
        if caller.path is None or caller.label != "Function":
            return False
        owner = re.escape(re.split(r"\.|::", method.qualified_name)[-2:][0])
        direct = re.compile(rf"\b(?:super(?:\(.*\))?|{owner})\s*(?:\.|::){re.escape(method.name)}\b")
        lines = self.reader.read_file(caller.project, caller.path).split("\n")
        return all(direct.search(lines[line - 1]) for line in hop.lines if line <= len(lines))

    def _has(self, condition: Has) -> Test:
        """Check that a name or decorator exists, lest a slip in it pass for an empty answer."""
        value = condition.value
        if not isinstance(value, str):
            return condition
        if condition.property == "name" and condition.test == "=" and not names.named(self.reader, value):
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


def _either(tests: list[Test]) -> Test:
    """Links that differ only in whom they name become one, from which a query can start."""
    links = [test for test in tests if isinstance(test, Link) and _is_plain(test)]
    if len(links) < len(tests) or len({link.relation for link in links}) > 1:
        return Group(tests, needs_all=False)
    first = links[0]
    named = tuple(in_order(symbol for each in links for symbol in each.origins))
    far = Selection(tuple(sorted({symbol.label for symbol in named})), named=named)
    hops = [hop for each in links for hop in each.hops]
    return Link(first.relation, first.types, first.backwards, far, origins=named, hops=hops, walked=named)


def _is_plain(found: Link) -> bool:
    is_direct = found.least == found.depth == 1
    return is_direct and bool(found.far.named) and not (found.far.tests or found.times or found.bases)
