"""GORM and bun. Any struct is a model once it is handed to them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.findings import TABLE, Finding, Model, Option, Side, key_of
from codewitness.frameworks.tables.orm import Orm, Subject, along, chain, classes_of, table_named, words
from codewitness.frameworks.terms import HOLE, Term, calls_in, lineage, short, text_of
from codewitness.resolve.model import Symbol


class _StructOrm(Orm):
    package: ClassVar[str]

    def is_library(self, call: Term) -> bool:
        return any(name.startswith(f"{self.package}.") for link in chain(call.receiver) for name in link.types())

    def structs(self, argument: Term | None) -> list[Symbol]:
        items = (argument.items() or [argument]) if argument else ()
        return [each for item in items for each in classes_of(item.value) if each.definition.kind == "struct"]

    def tagged(self, symbol: Symbol, pattern: str) -> Iterator[tuple[Symbol, re.Match[str]]]:
        for field in classes.members(symbol):
            if found := re.search(pattern, classes.struct_tag(field, self.package) or ""):
                yield field, found


class Gorm(_StructOrm):
    name = package = "gorm"
    reads = words("First Take Last Find FindInBatches FirstOrInit FirstOrCreate Scan Count Pluck Row Rows")
    writes = words("Create CreateInBatches Save Update Updates UpdateColumn UpdateColumns Delete FirstOrCreate")
    pairs = words("Append Replace Clear")

    def declarations(self) -> Iterator[Finding]:
        for symbol in classes.classes_in(self.file):
            embedded = {name for base in symbol.definition.bases for name in Term(self.file, base).names()}
            if "gorm.Model" in map(short, embedded) or any(self.tagged(symbol, "(?i)primary_?key")):
                yield from self._model(symbol, is_used=False)
        if "DefaultTableNameHandler" in self.file.facts.words:
            yield Option(self.name, "prefix", HOLE)
        for call in calls_in(self.file, ("AutoMigrate", "CreateTable", "SingularTable", "NamingStrategy")):
            if call.method == "NamingStrategy":
                yield Option(self.name, "prefix", text_of(call.argument(None, "TablePrefix")))
            if classes.flag(call.argument(0 if call.method == "SingularTable" else None, "SingularTable")):
                yield Option(self.name, "singular", "true")
            elif call.method in ("AutoMigrate", "CreateTable") and self.is_library(call):
                yield from (
                    each for given in call.arguments for made in self.structs(given) for each in self._model(made)
                )

    def _model(self, symbol: Symbol, is_used: bool = True) -> Iterator[Finding]:
        named = next(filter(None, (classes.member(each, "TableName") for each in lineage(symbol))), None)
        results = named.file.policy.result_expressions(named) if named else ()
        table = Term(named.file, results[0]).text() if named and len(results) == 1 else HOLE if named else ""
        yield self.model(symbol, table=table, mapping="own" if is_used else "own_unless_base")
        for field in (each for ancestor in lineage(symbol) for each in classes.members(ancestor)):
            tag, declared = classes.struct_tag(field, self.package) or "", classes.declared_type(field)
            pairs = re.search(r"many2many:(\w+)", tag)
            table = inflection.underscore(pairs[1]) if pairs else ""
            for target in self.structs(declared) if not re.search(r"(?i)^-|embedded|serializer", tag) else ():
                side = "pairs" if table else _side(symbol, field, target, tag)
                yield self.relation(
                    symbol.id, field.name, target.id, declared, side, has_table=bool(table), table=table
                )

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        links = [link for link in chain(call) if link.is_call]
        named = {link.method: link.argument(0) for link in reversed(links)}
        if "Raw" in named or not self.is_library(call):
            return
        subject = table_named(named.get("Table")) or Subject("")
        for struct in [] if "Table" in named else self.structs(named.get("Model", call.argument(0)))[:1]:
            yield from self._model(struct)
            subject = Subject(struct.id)
        if association := named.get("Association"):
            subject = subject.then(association.text())
        for label, verbs in (("READS", self.reads), ("WRITES", self.writes | self.pairs)):
            if call.method in verbs:
                yield self.access(label, call, subject, is_sure=True, only_pairs=bool(association))
        yield from (self.access("READS", call, each) for link in links for each in _joined(link, subject))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        name = inflection.underscore(model.name)
        return model.table or settings.get("prefix", "") + (
            name if "singular" in settings else inflection.pluralize(name)
        )


class Bun(_StructOrm):
    name = package = "bun"
    reads = words("NewSelect")
    writes = words("NewInsert NewUpdate NewDelete NewTruncateTable NewMerge")
    sides: ClassVar[Mapping[str, Side]] = {"belongs-to": "key", "has-one": "reverse", "has-many": "reverse"}

    def declarations(self) -> Iterator[Finding]:
        for symbol in classes.classes_in(self.file):
            if "bun.BaseModel" in classes.outside_bases(symbol):
                yield from self._model(symbol)

    def _model(self, symbol: Symbol) -> Iterator[Finding]:
        bases = filter(None, (classes.member(each, "BaseModel") for each in lineage(symbol)))
        tag = next((classes.struct_tag(each, self.package) or "" for each in bases), "")
        table = re.search(r"(?:^|,)table:([^,]+)|^([^:,]+)(?:,|$)", tag)
        yield self.model(symbol, table=(table[1] or table[2]) if table else "")
        for field, found in self.tagged(symbol, r"rel:([\w-]+)|m2m:([\w.]+)"):
            side, declared = self.sides.get(found[1], "pairs"), classes.declared_type(field)
            target, pairs = next((each.id for each in self.structs(declared)), ""), found[2] or ""
            yield self.relation(symbol.id, field.name, target, declared, side, has_table=bool(pairs), table=pairs)

    def accesses(self) -> Iterator[Finding]:
        for call in calls_in(self.file, ("Model", "Table", "TableExpr", "Relation", "Join")):
            yield from self.accesses_of(call)

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        """The verb comes first, and the table later."""
        named = {link.method: link.argument(0) for link in chain(call) if link.is_call}
        if not (named.keys() & (self.reads | self.writes) or self.is_library(call)):
            return
        label, subject = "WRITES" if named.keys() & self.writes else "READS", Subject("")
        for struct in self.structs(named.get("Model"))[:1]:
            yield from self._model(struct)
            subject = Subject(struct.id)
        if call.method == "Model":
            yield self.access(label, call, subject, is_sure=True)
        elif call.method.startswith("Table"):
            yield self.access(label, call, table_named(call.argument(0)) or Subject(""), is_sure=True)
        yield from (self.access("READS", call, each) for each in _joined(call, subject))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        return model.table or inflection.pluralize(inflection.underscore(model.name))


def _side(model: Symbol, field: Symbol, target: Symbol, tag: str) -> Side:
    """GORM looks for the field that holds the key. With none, the struct is a value and no relation."""
    named = re.search(r"(?i)(?:^|;)\s*(?:foreignkey:(\w+)|polymorphic:(\w+))", tag)
    key = named and (named[1] or f"{named[2]}ID")
    is_one = any(classes_of(classes.declared_type(field).value, frozenset()))
    if is_one and key not in ("ID", "id") and _has_field(model, key or f"{field.name}ID"):
        return "key"
    return "reverse" if _has_field(target, key or f"{model.name}ID") else "either" if named else "derived"


def _has_field(struct: Symbol, name: str) -> bool:
    """A tag may give its column instead."""
    fields = (each for ancestor in lineage(struct) for each in classes.members(ancestor))
    return any(each.name.lower() == name.replace("_", "").lower() for each in fields)


def _joined(call: Term, subject: Subject) -> Iterator[Subject]:
    """What `Preload("Author.Profile")` or `Joins("JOIN users ON ...")` reads."""
    if call.method in ("Preload", "Joins", "InnerJoins", "Relation", "Join"):
        text = text_of(call.argument(0))
        tables = re.findall(r"""(?i)\bjoin\s+["`]?([\w.]+)""", text)
        yield from (Subject(key_of(TABLE, each)) for each in tables) if tables else along(subject, text.split("."))
