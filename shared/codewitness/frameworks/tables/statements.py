"""The SQL that code holds in strings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import replace

from codewitness.frameworks.tables import sql
from codewitness.frameworks.tables.expressions import chain
from codewitness.frameworks.tables.findings import ANY_ACCESS, TABLE, Access, Change, Column, Finding, key_of
from codewitness.frameworks.tables.migrations import placed
from codewitness.frameworks.tables.orm import words
from codewitness.frameworks.terms import HOLE, Term, calls_in, terms_in
from codewitness.graph.facts import Op
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File
from codewitness.resolve.values import Functions, Namespace, Type, TypeVariable

_RUNNERS = words(
    """execute executemany executescript exec_driver_sql text raw fetch fetchrow fetchval fetch_all fetch_one read_sql
    read_sql_query query query_as query_scalar query_row prepare exec one many any none sql $queryRaw
    $executeRaw $queryRawUnsafe $executeRawUnsafe Exec ExecContext Query QueryContext QueryRow QueryRowContext Queryx
    QueryRowx Prepare PrepareContext Get GetContext Select SelectContext NamedExec NamedQuery MustExec Raw NewRaw
    prepareStatement executeQuery executeUpdate createQuery createNativeQuery queryForObject queryForList queryForMap
    update batchUpdate NativeQuery Insert Update Delete SqlQuery SqlUpdate find_by_sql exec_query select_all
    select_rows select_value select_values select insert delete statement unprepared FromSqlRaw ExecuteSqlRaw
    ExecuteSqlRawAsync QueryAsync ExecuteAsync Execute QueryFirstOrDefaultAsync QuerySingleAsync"""
)
"""The calls whose arguments are followed into other files."""
_SURE_RUNNERS = re.compile(
    r"execute(many|script|Query|Update)?|(Must|Named)?Exec(Context)?|Query(Row)?x?(Context)?|query|prepare(Statement)?"
    r"|create(Native)?Query|\$(query|execute)RawUnsafe|queryFor\w+|find_by_sql|exec_query"
)
_HANDLE = re.compile(r"(?i)(\w*_)?(db|cur|cursor|conn|connection|pool|tx|pdo|jdbc\w*|em|entityManager|queryRunner)")
_VERBS = "select|insert|update|delete|replace|merge|truncate|with|create|alter|drop|rename"
_VERB = re.compile(_VERBS, re.IGNORECASE)
_KEYWORD = re.compile(rf"(?i)(?:\A|[\n(;]|\\n)[ \t]{{0,80}}({_VERBS})\s")
_PLAINLY_SQL = re.compile(r"\A\s*[A-Z]{4}|\A\s*[a-z][^*=?]*[*=?]|\A\s*--|(?i:\bvalues\s*\()")
"""Tells a statement from a sentence such as "Select a file from disk"."""
_ENTITY = re.compile(r"[A-Z][a-z]\w*")
_ESCAPES = re.compile(r"\\+[nrt]|\\\n")
_VAGUE_RUNNERS = words("text Get any one many none select insert update delete fetch")
_FORMATTERS = words("format Sprintf")
_LITERALS = frozenset({Op.STRING, Op.TEMPLATE, Op.BINARY, Op.CALL})
_TEXTS = _LITERALS | {Op.NAME, Op.ATTRIBUTE}
_MAX_DISTANCE = 300
_CREATION = re.compile(r"(?i)\s*(create|alter)\s+table\s")


def read_statements(graph: GraphBuilder, file: File) -> Iterator[Finding]:
    has_sql = any(_KEYWORD.search(file.exprs[at].text) for at in file.facts.by_op[Op.STRING])
    kept = [*_kept_in_variables(file), *_listed_creations(file)] if has_sql else []
    seen: set[tuple[str, str]] = set()
    for place, given, is_run in [*_handed_over(file, has_sql), *kept]:
        text = _ESCAPES.sub("\n", given.text()).replace('\\"', '"').replace("\\'", "'").replace("\\`", "`")
        if not (is_run or _PLAINLY_SQL.search(text)):
            continue
        holder = _holder(place)
        if (holder, text) in seen:
            continue
        seen.add((holder, text))
        if sql.is_statement(text):
            orm = "jpa" if _may_be_jpql(place) else TABLE
            yield from accesses(graph, text, Access(orm, "", holder, file.path, place.expr.line, ""))
        else:
            yield from placed(_schema_changes(place, text), place, given)
        if text.lstrip().startswith(HOLE) and is_run and _runs_unknown_sql(place, given):
            reason = "only a run would tell the SQL that this runs"
            graph.gap(Gap("runtime_value", file.path, place.expr.line, reason, ANY_ACCESS, holder=holder))


def _schema_changes(place: Term, text: str) -> Iterator[Change | Column]:
    # Its patterns are slow to compile, and most updates have no use for them.
    from codewitness.frameworks.tables import ddl

    return (replace(each, line=place.expr.line) for each in ddl.changes_in(place.file.path, text))


def accesses(graph: GraphBuilder, text: str, place: Access) -> Iterator[Access]:
    """Those of one statement. Each is a copy of `place`, with its label and subject filled in."""
    use = sql.tables_in(text)
    entities = sorted(filter(_ENTITY.fullmatch, use.reads | use.writes)) if place.orm != TABLE else []
    for label, names in (("READS", use.reads), ("WRITES", use.writes)):
        for name in sorted(names):
            found = replace(place, label=label, subject=key_of(place.orm, name), is_sql=True, is_sure=use.is_parsed)
            if entities and name[0].islower() and "." in name:
                # JPQL joins the field of an entity, as in `JOIN o.pets`.
                joined = replace(found, steps=(name.rpartition(".")[2],), is_sure=False)
                yield from (replace(joined, subject=key_of(place.orm, each)) for each in entities)
            else:
                yield found
    if not use.is_parsed:
        hides = ANY_ACCESS if use.writes else ("READS",)
        names_in = ("*",) if HOLE in text else tuple(sorted(set(re.findall(r"[^\W\d]\w*", text))))
        reason = "this SQL could not be parsed"
        graph.gap(Gap("syntax_error", place.path, place.line, reason, hides, names_in, holder=place.holder))


def _handed_over(file: File, has_sql: bool) -> Iterator[tuple[Term, Term, bool]]:
    """A call, an argument that may be SQL, and whether the call is known to run SQL."""
    places = terms_in(file, Op.CALL, Op.NEW, Op.SPECIAL) if has_sql else calls_in(file, _RUNNERS)
    for place in sorted(places, key=attrgetter("at")):
        expr = place.expr
        if expr.op == Op.SPECIAL:
            yield from ((place, each, True) for each in place.parts if expr.text.startswith("query"))
        elif len(expr.parts) > 1 and (method := place.method) not in _FORMATTERS:
            is_run = method in _RUNNERS and method not in _VAGUE_RUNNERS
            for text in _texts_among(place):
                if is_run or _may_be_sql(text):
                    yield place, text, is_run


def _texts_among(call: Term) -> Iterator[Term]:
    """Of its first three arguments and the named ones."""
    exprs = call.file.exprs
    given = exprs[call.at].parts[1:]
    named = [exprs[at].parts[0] for at in given if exprs[at].op == Op.KEYWORD]
    for at in [at for at in given if exprs[at].op != Op.KEYWORD][:3] + named:
        if exprs[at].op in _TEXTS:
            yield call.beside(at)
        elif exprs[at].op == Op.COLLECTION:
            yield from call.beside(at).parts[:1]


def _may_be_sql(text: Term) -> bool:
    """A quick look that spares most arguments from being spelled."""
    expr = text.expr
    if expr.op == Op.STRING:
        return bool(_VERB.search(expr.text))
    if expr.op == Op.CALL:
        return not text.site.classes
    return not isinstance(text.value, (Functions, Namespace, Type, TypeVariable))


def _kept_in_variables(file: File) -> Iterator[tuple[Term, Term, bool]]:
    """The first use of each local text, which may be added to before it is run."""
    for binding in file.facts.bindings:
        function = file.scopes[binding.scope].holder
        if function and function.label == "Function" and file.exprs[binding.value].op in _LITERALS:
            if not _may_be_sql(Term(file, binding.value)):
                continue
            later = range(binding.position, min(binding.position + _MAX_DISTANCE, len(file.exprs)))
            use = next((at for at in later if file.exprs[at].text == binding.name and file.exprs[at].line), 0)
            if use and file.caller_id(use) == function.id:
                yield Term(file, use), Term(file, binding.value), False


def _listed_creations(file: File) -> Iterator[tuple[Term, Term, bool]]:
    """A schema may be kept as a list or mapping of statements, which a loop runs."""
    items = [part for each in terms_in(file, Op.COLLECTION, Op.MAPPING, Op.CAST) for part in each.expr.parts]
    for at in [*items, *(value for _, value in file.facts.assignments)]:
        if file.exprs[at].op == Op.STRING and _CREATION.match(file.exprs[at].text):
            yield Term(file, at), Term(file, at), True


def _holder(place: Term) -> str:
    """The SQL of an annotation is its method's."""
    file = place.file
    for symbol in file.symbols if file.language in ("java", "kotlin") else ():
        if symbol.label == "Function" and place.at in symbol.definition.decorators:
            return symbol.id
    return file.caller_id(place.at)


def _may_be_jpql(place: Term) -> bool:
    return place.file.language in ("java", "kotlin") and place.method not in ("createNativeQuery", "NativeQuery")


def _runs_unknown_sql(call: Term, given: Term) -> bool:
    """A helper's SQL is found where its callers write it, and a query builder's result is no text."""
    if not _SURE_RUNNERS.fullmatch(call.method) or call.at not in call.file.sites:
        return False
    first = call.argument(0)
    position = 1 if first and first.expr.text == "ctx" else 0
    source = given.origin()
    is_built = source.is_call and source.method not in ("join", "read", "String", "toString", "format", "Sprintf")
    if call.argument(position) != given or source.op == Op.PARAMETER or is_built or source.symbol:
        return False
    return not call.site.functions and any(_HANDLE.fullmatch(each.expr.text) for each in chain(call.receiver))
