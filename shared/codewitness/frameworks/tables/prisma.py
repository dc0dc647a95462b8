"""Prisma's schema files, and the calls of its client."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from codewitness.frameworks import classes
from codewitness.frameworks.tables.findings import Alias, Finding, Model, Relation, key_of
from codewitness.frameworks.tables.orm import Orm, Subject, words
from codewitness.frameworks.terms import Term
from codewitness.graph.facts import Op

_MODEL = re.compile(r"^[ \t]*model\s+(\w+)\s*\{((?:(?!^[ \t]*model\s+\w+\s*\{).)*?)^[ \t]*\}", re.MULTILINE | re.DOTALL)
_FIELD = re.compile(r"^[ \t]*(\w+)[ \t]+(\w+)(\[\])?(.*)", re.MULTILINE)
_MAP = re.compile(r'@@map\(\s*(?:name:\s*)?"([^"]+)"')
_RELATION = re.compile(r'@relation\(\s*(?:name:\s*)?"([^"]+)"')
_NESTED_WRITES = words("create createMany connectOrCreate update updateMany upsert delete deleteMany")
_NESTED_PAIRS = words("connect disconnect set connectOrCreate create")
_MAX_DEPTH = 6


class Prisma(Orm):
    name = "prisma"
    reads = words("findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany count aggregate groupBy")
    writes = words(
        "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany"
    )
    sure = words("findUnique findUniqueOrThrow findFirstOrThrow createMany")

    def subjects(self, call: Term) -> list[Subject]:
        """The client is generated, so nothing is known of its properties: one for each model."""
        delegate = call.receiver.origin()
        if delegate.op != Op.ATTRIBUTE or delegate.symbol or self.file.sites[call.at].functions:
            return []
        is_drizzle = delegate.part(0).expr.text == "query"
        return [] if is_drizzle else [Subject(key_of(self.name, delegate.expr.text))]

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
                if clause in ("data", "create", "update") and verbs & _NESTED_PAIRS:
                    yield self.access("WRITES", call, related, only_pairs=True)


def read_schemas(files: Mapping[str, str]) -> Iterator[Finding]:
    """A schema may be spread over several files."""
    lists: dict[tuple[str, str, str], list[str]] = {}
    for path, source in files.items():
        text = re.sub(r"(?m)^[ \t]*//.*", "", source)
        for model in _MODEL.finditer(text):
            name, mapped = model[1], _MAP.search(model[2])
            key, line = key_of(Prisma.name, name), text.count("\n", 0, model.start()) + 1
            yield Model(Prisma.name, key, name, path, line, mapped[1] if mapped else "")
            yield Alias(key_of(Prisma.name, name[0].lower() + name[1:]), key)
            for field, target, is_list, rest in _FIELD.findall(model[2]):
                if is_list:
                    named = _RELATION.search(rest)
                    lists.setdefault((name, target, named[1] if named else ""), []).append(field)
                else:
                    yield Relation(key, field, key_of(Prisma.name, target))
    for (name, target, label), fields in lists.items():
        is_many_to_many = len(fields) > 1 if name == target else (target, name, label) in lists
        table = "_" + (label or "To".join(sorted((name, target)))) if is_many_to_many else ""
        for field in fields:
            yield Relation(key_of(Prisma.name, name), field, key_of(Prisma.name, target), "", is_many_to_many, table)
