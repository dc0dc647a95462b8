"""Prisma's schema files, and the calls of its client."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from codewitness.frameworks import classes
from codewitness.frameworks.tables.findings import Alias, Finding, Model, Relation, Side
from codewitness.frameworks.tables.orm import Orm, Subject, words
from codewitness.frameworks.terms import Term
from codewitness.graph.facts import Op

_MODEL = re.compile(r"^[ \t]*model\s+(\w+)\s*\{((?:(?!^[ \t]*model\s+\w+\s*\{).)*?)^[ \t]*\}", re.MULTILINE | re.DOTALL)
_FIELD = re.compile(r"[ \t]*(\w+)[ \t]+(\w+)(\[\])?(.*)")
_TABLE = re.compile(r'@@map\(\s*(?:name:\s*)?"([^"]+)"')
_COLUMN = re.compile(r'@map\(\s*(?:name:\s*)?"([^"]+)"')
_RELATION = re.compile(r'@relation\(\s*(?:name:\s*)?"([^"]+)"')
_NESTED_WRITES = words("create createMany connectOrCreate update updateMany upsert delete deleteMany")
_NESTED_LINKS = words("connect disconnect set connectOrCreate create")
_MAX_DEPTH = 6


class Prisma(Orm):
    name = "prisma"
    describes_tables = True
    reads = words("findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany count aggregate groupBy")
    writes = words(
        "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany"
    )
    distinctive = words("findUnique findUniqueOrThrow findFirstOrThrow createMany")

    def subjects(self, call: Term) -> list[Subject]:
        """The client is generated, so nothing is known of its properties: one for each model."""
        delegate = call.receiver.origin()
        if delegate.op != Op.ATTRIBUTE or delegate.symbol or call.site.functions:
            return []
        is_drizzle = delegate.part(0).expr.text == "query"
        return [] if is_drizzle else [Subject(self.key(delegate.expr.text))]

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        yield from super().accesses_of(call)
        for subject in self.subjects(call):
            yield from self._nested(call, call.argument(0), subject, _MAX_DEPTH)

    def _nested(self, call: Term, given: Term | None, subject: Subject, depth: int) -> Iterator[Finding]:
        """A key that is no relation leads nowhere, and the join step drops it."""
        for clause, fields in classes.entries(given).items() if depth else ():
            for name, value in classes.entries(fields).items():
                related, verbs = subject.then(name), classes.entries(value).keys()
                if clause in ("include", "select") or (clause == "where" and verbs):
                    yield self.access("READS", call, related)
                    yield from self._nested(call, value, related, depth - 1)
                if clause in ("data", "create", "update") and verbs & _NESTED_WRITES:
                    yield self.access("WRITES", call, related)
                if clause in ("data", "create", "update") and verbs & _NESTED_LINKS:
                    yield self.access("WRITES", call, related, only_links=True)


class _Field(NamedTuple):
    model: str
    path: str
    line: int
    name: str
    type: str
    brackets: str
    attributes: str

    @property
    def column(self) -> str:
        return found[1] if (found := _COLUMN.search(self.attributes)) else self.name

    @property
    def label(self) -> str:
        """Tells two relations between the same models apart."""
        return found[1] if (found := _RELATION.search(self.attributes)) else ""


def read_schemas(files: Mapping[str, str]) -> Iterator[Finding]:
    """A schema may be spread over several files."""
    models: list[Model] = []
    fields: list[_Field] = []
    for path, source in files.items():
        text = re.sub(r"(?m)(?:^|[ \t])//.*", "", source)
        for model in _MODEL.finditer(text):
            name, mapped = model[1], _TABLE.search(model[2])
            key, line = Prisma.key(name), text.count("\n", 0, model.start()) + 1
            models.append(Model(Prisma.name, key, name, path, line, mapped[1] if mapped else ""))
            yield Alias(Prisma.key(name[0].lower() + name[1:]), key)
            rows = enumerate(map(_FIELD.match, model[2].split("\n")), line)
            fields += (_Field(name, path, at, *found.groups("")) for at, found in rows if found)
    names = {each.name for each in models}
    for each in models:
        columns = (field.column for field in fields if field.model == each.name and field.type not in names)
        yield replace(each, columns=tuple(dict.fromkeys(columns)))
    yield from _relations([each for each in fields if each.type in names])


def _relations(fields: list[_Field]) -> Iterator[Relation]:
    lists = Counter((each.model, each.type, each.label) for each in fields if each.brackets)
    for field in fields:
        side: Side = "key" if "fields:" in field.attributes else "either"
        join_table = None
        # Two lists that lead to each other make a join table. Within one model, the field itself is one of them.
        lists_needed = 2 if field.type == field.model else 1
        if field.brackets and lists[field.type, field.model, field.label] >= lists_needed:
            side, join_table = "many_to_many", "_" + (field.label or "To".join(sorted((field.model, field.type))))
        owner, target = Prisma.key(field.model), Prisma.key(field.type)
        yield Relation(Prisma.name, owner, field.name, target, side, field.path, field.line, join_table=join_table)
