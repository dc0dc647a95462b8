"""The base of each library's reader: a table of verbs, and the way from a call back to the model that it is about."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, get_args

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import before, classes_of, is_chosen
from codewitness.frameworks.tables.findings import Access, Finding, Model, Relation, Side, key_of, table_key
from codewitness.frameworks.terms import HOLE, Term, calls_in, lineage, returned
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Value, class_of

_MAX_DEPTH = 32
_BUILT_IN = frozenset({"dict", "list", "set", "str", "os", "Array", "Map", "Set", "Object"})


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Subject(NamedTuple):
    """The rows that a value stands for: the key of a model, and the relations that lead on from it."""

    key: str
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> Subject:
        return Subject(self.key, (*self.steps, *steps))

    def along(self, path: list[str]) -> list[Subject]:
        """Each stop on a path of relations."""
        return [self.then(*path[:count]) for count in range(1, len(path) + 1)]


UNKNOWN = Subject("")


def table_named(term: Term | None) -> Subject | None:
    """From a string such as `orders` or `orders AS o`."""
    written = term.text().split() if term else ()
    return Subject(table_key(written[0])) if written else None


def with_variants(names: str, pattern: str) -> frozenset[str]:
    """Each name as it is, and as the pattern spells it: `{}Async`."""
    return words(names) | set(map(pattern.format, words(names)))


def by_side(**names: str) -> dict[str, Side]:
    """From `key="belongs_to", reverse="has_one has_many"`, the side of each name."""
    return {name: side for side in get_args(Side) for name in names.get(side, "").split()}


class Orm:
    """One object reads one file."""

    name: ClassVar[str]
    bases: ClassVar[frozenset[str]] = frozenset()
    """The library's classes that its models derive from."""
    is_lazy: ClassVar[bool] = False
    """Whether it loads a related row as soon as code, or a template, names the relation."""
    describes_tables: ClassVar[bool] = False
    """Whether migrations are made from its models, which then say all that there is to say of a table."""
    builds: ClassVar[frozenset[str]] = frozenset()
    """Methods that narrow a query. They read, unless the query ends in a write."""
    finds: ClassVar[frozenset[str]] = frozenset()
    """They read, and give rows of the same model."""
    reads: ClassVar[frozenset[str]] = frozenset()
    """They read, and give something else."""
    writes: ClassVar[frozenset[str]] = frozenset()
    links: ClassVar[frozenset[str]] = frozenset()
    """They add to a relation or take from it."""
    keeps: ClassVar[frozenset[str]] = frozenset()
    """Names that touch no table and lead to the same model, such as that of its manager."""
    loads: ClassVar[frozenset[str]] = frozenset()
    """Methods whose strings name relations to read as well."""
    distinctive: ClassVar[frozenset[str]] = frozenset()
    """The verbs that hardly anything else has. On an unknown receiver they leave a gap."""
    repository_types: ClassVar[frozenset[str]] = frozenset()
    """Generic types that stand for the table of their first type argument."""
    sides: ClassVar[Mapping[str, Side]] = {}
    """The calls and decorators that declare a relation."""
    built_in: ClassVar[Mapping[str, str]] = {}
    """The qualified names of the library's own models, by their tables."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._subjects: dict[tuple[File, int], Subject | None] = {}
        self._by_value: dict[Value, Subject | None] = {}

    def declarations(self) -> Iterable[Finding]:
        """The file's models, relations and options."""
        return ()

    def is_model(self, symbol: Symbol) -> bool:
        return bool(self.bases and self.bases & classes.outside_bases(symbol))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        """The library's naming rule."""
        return model.table or model.name

    @staticmethod
    def join_table_of(relation: Relation, tables: tuple[str, str]) -> str:
        """The rule for a many-to-many relation that names no join table. `tables` are those of its two ends."""
        return "_".join(tables)

    @classmethod
    def key(cls, name: str) -> str:
        return key_of(cls.name, name)

    def model(self, symbol: Symbol, name: str = "", **fields: Any) -> Model:
        bases = tuple(each.id for each in lineage(symbol)[1:])
        # An edit that moves a class does not make the files that use it be read again.
        line = symbol.definition.start_line if symbol.file is self.file else 0
        return Model(self.name, symbol.id, name or symbol.name, symbol.file.path, line, bases=bases, **fields)

    def table(self, name: str, at: Term, columns: Iterable[str]) -> Model:
        """A model that is just a table."""
        columns = tuple(dict.fromkeys(columns))
        return Model(self.name, table_key(name), name, self.file.path, at.expr.line, table=name, columns=columns)

    def relation(self, model: str, name: str, target: str, at: Term, side: Side | None = None, **more: Any) -> Relation:
        """`at` declares it, and is one of `sides` if no side is given. It has a line in its own file only."""
        side = side or self.sides[at.last_name]
        line = at.expr.line if at.file is self.file else 0
        return Relation(self.name, model, name, target, side, at.file.path, line, **more)

    def target(self, given: Term | None) -> str:
        """The key of the model that a relation names, be it as a string or by a function that gives it."""
        given = classes.lambda_result(given) or given
        return "" if given is None or not given.at or is_chosen(given) else self.model_in(given)

    def model_in(self, given: Term) -> str:
        """The key of the model that a value, a type or a string stands for."""
        if found := self.subjects_in(given):
            return found[0].key
        name = given.text()
        return "" if HOLE in name else self.key(name)

    def accesses(self) -> Iterator[Finding]:
        verbs = self.builds | self.finds | self.reads | self.writes | self.links | self.loads
        for call in calls_in(self.file, verbs):
            if call.op == Op.CALL and self._may_be_the_librarys(call):
                yield from self.accesses_of(call)

    def _may_be_the_librarys(self, call: Term) -> bool:
        """Not if it is a method of a built-in type, or of a class of the project that is no model."""
        site = call.site
        if site.functions:
            return self.own_subject(call.receiver) is not None or any(each.name == "save" for each in site.functions)
        return not any(name.partition(".")[0] in _BUILT_IN for name in site.externals)

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        method, subjects = call.method, self.subjects(call)
        labels = ["READS"] if method in self.finds or method in self.reads else []
        if method in self.writes or method in self.links:
            labels.append("WRITES")
        elif not labels and call.at not in self._ending_in_writes:
            labels.append("READS")
        for subject in subjects:
            # `add` may be both: on a session it writes the row, and on a relation it links two.
            only_links = method in self.links and (method not in self.writes or bool(subject.steps))
            for label in labels:
                yield self.access(label, call, subject, is_sure=method in self.distinctive, only_links=only_links)
            yield from (self.access("READS", call, each) for each in self.related(call, subject))
        if not subjects and self.is_doubtful(call):
            yield from (self.access(label, call, UNKNOWN, is_sure=True) for label in labels)

    def access(
        self, label: str, term: Term, subject: Subject, *, is_sure: bool = False, only_links: bool = False
    ) -> Access:
        place = self.file.caller_id(term.at), self.file.path, term.expr.line
        return Access(self.name, label, *place, subject.key, subject.steps, is_sure=is_sure, only_links=only_links)

    def is_doubtful(self, call: Term) -> bool:
        """Whether a call whose model was not found may well be the library's."""
        site = call.site
        # What is awaited stays a promise if a comment gives its type, and that type is not found.
        is_known = site.functions or any(name and not name.startswith("Promise.") for name in site.externals)
        return call.method in self.distinctive and not is_known

    def subjects(self, call: Term) -> list[Subject]:
        """What a call of one of the verbs is about."""
        found = self.subject(call.receiver)
        return [found] if found else []

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        """The further rows that a query joins or loads."""
        for argument in call.arguments if call.method in self.loads else ():
            for item in argument.items():
                yield from subject.along(re.split(r"\.|__", item.text().partition(":")[0]))

    def subject(self, term: Term | None, depth: int = _MAX_DEPTH) -> Subject | None:
        """The model whose class, rows, query or repository a value is."""
        if term is None or not term.at or not depth:
            return None
        key = term.file, term.at
        if key not in self._subjects:
            # A value may lead back to itself, as in `query = query.filter()`.
            self._subjects[key] = None
            self._subjects[key] = self.own_subject(term) or self._subject_by_origin(term, depth)
        return self._subjects[key]

    def _subject_by_origin(self, term: Term, depth: int) -> Subject | None:
        if (value := term.value) is not None and class_of(value) is not None:
            return None
        if term.is_call:
            owner = self.subject(term.receiver, depth - 1) if term.method else None
            return self.follow(owner, term.method) if owner else self.subject(returned(term), depth // 2)
        if term.op == Op.ATTRIBUTE:
            if owner := self.subject(term.part(0), depth - 1):
                return self.follow(owner, term.expr.text)
            if term.symbol is None:
                return None
        return self.subject(before(term), depth - 1)

    def follow(self, owner: Subject, name: str) -> Subject:
        """What a method or attribute gives. Unless the library has it, it may be a relation."""
        return owner if self.passes(name) else owner.then(name)

    def passes(self, name: str) -> bool:
        """Whether a method or attribute of a model's query or row gives the same model's again."""
        return name in self._passing

    @cached_property
    def _passing(self) -> frozenset[str]:
        return self.builds | self.finds | self.writes | self.keeps | self.loads

    def own_subject(self, term: Term) -> Subject | None:
        """The model that a value's type gives, without looking at where the value came from."""
        if (value := term.value) is None:
            return None
        if value not in self._by_value:
            models = filter(self.is_model, classes_of(value, self.repository_types))
            self._by_value[value] = next((Subject(each.id) for each in models), None)
        return self._by_value[value]

    def subjects_in(self, argument: Term | None) -> list[Subject]:
        """The models of an argument, which may be a collection of rows."""
        found: list[Subject] = []
        for item in argument.items() if argument else ():
            if subject := self.subject(item):
                found.append(subject)
            else:
                found += [Subject(each.id) for each in classes_of(item.value) if self.is_model(each)]
        return found

    def changed_rows(self, flushes: frozenset[str]) -> Iterator[Access]:
        """For a library that tracks its rows: assignments to their fields, in a function that flushes them."""
        file = self.file
        flushing = {call.caller_id for call in calls_in(file, flushes)}
        for at in file.facts.written if flushing else ():
            field = Term(file, at)
            is_assigned = field.op == Op.ATTRIBUTE and field.part(0).op != Op.NEW
            if is_assigned and file.caller_id(at) in flushing and (row := self.subject(field.part(0))):
                yield self.access("WRITES", field, row)

    @cached_property
    def _ending_in_writes(self) -> set[int]:
        """The calls that a write follows in the same expression, with only narrowing between."""
        found = set()
        narrowing = self.builds | self.loads | self.keeps
        for write in calls_in(self.file, self.writes):
            earlier = write.receiver
            while earlier.method in narrowing:
                found.add(earlier.at)
                earlier = earlier.receiver
        return found
