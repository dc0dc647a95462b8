"""GORM and bun. Any struct is a model once it is handed to them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import inflection

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import all_members, chain, classes_of, inherited_member, own_classes
from codewitness.frameworks.tables.findings import Finding, Model, Option, Side, table_key
from codewitness.frameworks.tables.orm import UNKNOWN, Orm, Subject, by_side, table_named, words
from codewitness.frameworks.terms import HOLE, Term, calls_in, short, text_of
from codewitness.resolve.model import Symbol


class _StructOrm(Orm):
    """Its `name` is also that of its package, and its key in a struct's tags."""

    def is_library(self, call: Term) -> bool:
        return any(name.startswith(f"{self.name}.") for link in chain(call.receiver) for name in link.types())

    def structs(self, argument: Term | None) -> list[Symbol]:
        items = (argument.items() or [argument]) if argument else ()
        return [each for item in items for each in classes_of(item.value) if each.definition.kind == "struct"]

    def tagged(self, symbol: Symbol, pattern: str) -> Iterator[tuple[Symbol, re.Match[str]]]:
        for field in classes.members(symbol):
            if found := re.search(pattern, classes.struct_tag(field, self.name) or ""):
                yield field, found


class Gorm(_StructOrm):
    name = "gorm"
    reads = words("First Take Last Find FindInBatches FirstOrInit FirstOrCreate Scan Count Pluck Row Rows")
    writes = words("Create CreateInBatches Save Update Updates UpdateColumn UpdateColumns Delete FirstOrCreate")
    links = words("Append Replace Clear")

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
                for given in call.arguments:
                    for struct in self.structs(given):
                        yield from self._model(struct)

    def _model(self, symbol: Symbol, is_used: bool = True) -> Iterator[Finding]:
        yield self.model(symbol, table=_own_table_name(symbol), mapping="own" if is_used else "own_unless_base")
        for field in all_members(symbol):
            tag, declared = classes.struct_tag(field, self.name) or "", classes.declared_type(field)
            if re.search(r"(?i)^-|embedded|serializer", tag):
                continue
            named = re.search(r"many2many:(\w+)", tag)
            join_table = inflection.underscore(named[1]) if named else None
            for target in self.structs(declared):
                side = "many_to_many" if join_table else _side(symbol, field, target, tag)
                yield self.relation(symbol.id, field.name, target.id, declared, side, join_table=join_table)

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        links = [link for link in chain(call) if link.is_call]
        named = {link.method: link.argument(0) for link in reversed(links)}
        if "Raw" in named or not self.is_library(call):
            return
        subject = table_named(named.get("Table")) or UNKNOWN
        if "Table" not in named and (structs := self.structs(named.get("Model", call.argument(0)))):
            yield from self._model(structs[0])
            subject = Subject(structs[0].id)
        if association := named.get("Association"):
            subject = subject.then(association.text())
        for label, verbs in (("READS", self.reads), ("WRITES", self.writes | self.links)):
            if call.method in verbs:
                yield self.access(label, call, subject, is_sure=True, only_links=bool(association))
        yield from (self.access("READS", call, each) for link in links for each in _joined(link, subject))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        name = inflection.underscore(model.name)
        if "singular" not in settings:
            name = inflection.pluralize(name)
        return model.table or settings.get("prefix", "") + name


class Bun(_StructOrm):
    name = "bun"
    reads = words("NewSelect")
    writes = words("NewInsert NewUpdate NewDelete NewTruncateTable NewMerge")
    sides = by_side(key="belongs-to", reverse="has-one has-many")

    def declarations(self) -> Iterator[Finding]:
        for symbol in classes.classes_in(self.file):
            if "bun.BaseModel" in classes.outside_bases(symbol):
                yield from self._model(symbol)

    def _model(self, symbol: Symbol) -> Iterator[Finding]:
        base = inherited_member(symbol, "BaseModel")
        tag = (base and classes.struct_tag(base, self.name)) or ""
        table = re.search(r"(?:^|,)table:([^,]+)|^([^:,]+)(?:,|$)", tag)
        yield self.model(symbol, table=(table[1] or table[2]) if table else "")
        for field, found in self.tagged(symbol, r"rel:([\w-]+)|m2m:([\w.]+)"):
            side, declared = self.sides.get(found[1], "many_to_many"), classes.declared_type(field)
            target = next((each.id for each in self.structs(declared)), "")
            yield self.relation(symbol.id, field.name, target, declared, side, join_table=found[2])

    def accesses(self) -> Iterator[Finding]:
        for call in calls_in(self.file, ("Model", "Table", "TableExpr", "Relation", "Join")):
            yield from self.accesses_of(call)

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        """The verb comes first, and the table later."""
        named = {link.method: link.argument(0) for link in chain(call) if link.is_call}
        if not (named.keys() & (self.reads | self.writes) or self.is_library(call)):
            return
        label = "WRITES" if named.keys() & self.writes else "READS"
        subject = UNKNOWN
        if structs := self.structs(named.get("Model")):
            yield from self._model(structs[0])
            subject = Subject(structs[0].id)
        if call.method == "Model":
            yield self.access(label, call, subject, is_sure=True)
        elif call.method.startswith("Table"):
            yield self.access(label, call, table_named(call.argument(0)) or UNKNOWN, is_sure=True)
        yield from (self.access("READS", call, each) for each in _joined(call, subject))

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        return model.table or inflection.pluralize(inflection.underscore(model.name))


def _own_table_name(struct: Symbol) -> str:
    """What its method `TableName` gives, if it has one."""
    method = inherited_member(struct, "TableName")
    if method is None:
        return ""
    results = method.file.policy.result_expressions(method)
    return Term(method.file, results[0]).text() if len(results) == 1 else HOLE


def _side(model: Symbol, field: Symbol, target: Symbol, tag: str) -> Side:
    """GORM looks for the field that holds the key. With none, the struct is a value and no relation."""
    named = re.search(r"(?i)(?:^|;)\s*(?:foreignkey:(\w+)|polymorphic:(\w+))", tag)
    key = named and (named[1] or f"{named[2]}ID")
    is_one = bool(own_classes(classes.declared_type(field).value))
    if is_one and key not in ("ID", "id") and _has_field(model, key or f"{field.name}ID"):
        return "key"
    if _has_field(target, key or f"{model.name}ID"):
        return "reverse"
    return "either" if named else "derived"


def _has_field(struct: Symbol, name: str) -> bool:
    """A tag may give its column instead."""
    return any(each.name.lower() == name.replace("_", "").lower() for each in all_members(struct))


def _joined(call: Term, subject: Subject) -> Iterator[Subject]:
    """What `Preload("Author.Profile")` or `Joins("JOIN users ON ...")` reads."""
    if call.method in ("Preload", "Joins", "InnerJoins", "Relation", "Join"):
        text = text_of(call.argument(0))
        tables = re.findall(r"""(?i)\bjoin\s+["`]?([\w.]+)""", text)
        yield from (Subject(table_key(each)) for each in tables) if tables else subject.along(text.split("."))
