"""Fits what is asked of models and tables. People use either word, whether or not their ORM has classes."""

from __future__ import annotations

from codewitness.analyses.lookup.linking import shipped, unique_spelling
from codewitness.analyses.query.form import ANYTHING, AllOf, AnyOf, Condition, Form, Has, Is, Kind, Not, Related
from codewitness.analyses.query.terms import Relation
from codewitness.analyses.symbols import Symbol
from codewitness.analyses.walking import step
from codewitness.english.lexicon import COLUMNS, IS_DUNDER, holding
from codewitness.english.meanings import any_of, inverse, replaced
from codewitness.english.naming import BY_MARKS, Misfit, Naming, Unknowable
from codewitness.english.parts import Asked, Noun, Request
from codewitness.english.roles import with_roles
from codewitness.english.stand_ins import HOLE, described_as

RELATIONS = ("points_at", "pointed_at_by", "has_key_to", "keyed_by", "pairs_with", "paired_by")
ANY_MODEL = Form(where=(described_as("model"),))
BETWEEN, ADDING = "<between>", "<adding>"
"""They take the place of an analysis in a request, until the index says what answers it."""

_ROLES = (described_as("model"), described_as("entity"))
_MODELS = Form("class", where=(Related("maps_to"),))
_BY_FIELDS = "A model's fields stand for its table's columns, which may be fewer or have other names."
_NO_CLASSES = ("external", "table")
_WITHOUT_FIELDS = (".rb", ".php")
"""Where a model's columns are in its schema alone."""


def either_way(other: Form, relation: Relation = "points_at") -> Condition:
    return AnyOf((Related(relation, other), Related(inverse(relation), other)))


def restated(naming: Naming, asked: Asked) -> Asked | None:
    """The request or the plainer form that answers a question about columns, a migration or two models."""
    match asked:
        case Request(analysis) if analysis == BETWEEN:
            return Noun(_between(naming, *asked.names))
        case Request(analysis) if analysis == ADDING:
            return _adding(naming, *asked.names)
        case Noun(Form("table", None, (Related("mapped_by", Form(symbol=str()) as model),))) if _is_classless(
            naming, model
        ):
            return Request("tables", (("table", _tables(naming, model)[0].name),))
        case Noun(form) if not (form.order or form.count or form.per):
            return _columns(naming, form)
    return None


def with_subject(naming: Naming, form: Form) -> Form:
    """Says whether classes or tables are asked for, where the question is about their relations."""
    is_of_models = form.kind == "table" or any(role in form.where for role in _ROLES)
    if is_of_models:
        form = form.but(where=tuple(_among_models(naming, each, form.kind) for each in form.where))
    if any(getattr(each, "property", "") == "columns" for each in form.where):
        return _with_columns(naming, form, is_of_models)
    links = [link for each in form.where for link in relations_in(each)]
    if not links or form.kind not in ("code", "class"):
        return form
    is_vague, named = form.kind == "code" and not is_of_models, [each for each in links if each.to.symbol]
    ends = [Related(each.relation, end(naming, each.to, "class")) for each in named]
    is_of_tables = any(each.to.kind == "table" for each in (*ends, *(links if is_vague else ())))
    where = tuple(each for each in form.where if each not in _ROLES)
    if is_of_tables or not naming.exists(_MODELS):
        return form.but(kind="table", where=where)
    if any(isinstance(each, Not) or getattr(each, "times", None) for each in where):
        # Other classes have no relations either.
        return form.but(kind="class", where=(*_MODELS.where, *where))
    is_outside = is_vague and any(naming.exists(Form(kind, where=(each,))) for each in ends for kind in _NO_CLASSES)
    return form.but(kind="anything" if is_outside else "class", where=where)


def end(naming: Naming, to: Form, kind: Kind) -> Form:
    """The far end of a relation. That of a table is a table, and that of a class is a class if there is one."""
    if to.symbol is None:
        where = tuple(each for each in to.where if each not in _ROLES)
        is_any = to == ANYTHING or (where and not set(_ROLES) & set(to.where)) or to.kind not in ("code", "table")
        return to if is_any else Form("table" if kind == "table" else "class", where=where)
    models, tables = _models(naming, to), _tables(naming, to)
    if kind == "table" or not (models or (models := _mapped_to(naming, tables))):
        outside = [each for each in naming.symbols(to.but(kind="external")) if each.label == "External"]
        pointed_at = (hop.origin for hop in step(naming.reader, outside, ("RELATES_TO",), backwards=True))
        if kind != "table" and (found := next(pointed_at, None)):
            return Form("external", found.qualified_name)
        if not tables:
            raise Misfit(f"`{to.symbol}` is no model or table that the index knows.")
        return Form("table", tables[0].name if len(tables) == 1 else to.symbol)
    if len(models) == 1:
        return Form(symbol=unique_spelling(naming.reader, models[0]))
    return (
        Form("class", to.symbol)
        if len(tables) != 1
        else Form("class", where=(Related("maps_to", Form("table", tables[0].name)),))
    )


def _with_columns(naming: Naming, form: Form, is_of_models: bool) -> Form:
    """Where a table has no list of its columns, a field of its model stands for one."""
    if not is_of_models:
        raise Misfit("Only models and tables have columns.")
    if naming.is_blind_to("columns"):
        naming.doubt = _BY_FIELDS
    where = [each for each in form.where if each not in _ROLES]
    for at, each in enumerate(where):
        if isinstance(each, Has) and each.property == "columns":
            field = Related("defines", Form("field", where=(Has("name", "=", each.value),)))
            by_model = Related("mapped_by", Form("class", where=(field,)))
            where[at] = AnyOf((each, by_model)) if naming.exists(Form("table", where=(by_model,))) else each
    return form.but(kind="table", where=tuple(where))


def relations_in(condition: Condition) -> list[Related]:
    match condition:
        case Not(inner):
            return relations_in(inner)
        case AllOf(parts) | AnyOf(parts):
            return [link for part in parts for link in relations_in(part)]
    return [condition] if isinstance(condition, Related) and condition.relation in RELATIONS else []


def _among_models(naming: Naming, condition: Condition, kind: Kind) -> Condition:
    """One model references or uses another by pointing at it."""
    match condition:
        case Related("within", Form(symbol=str()) as place) if context := _context(naming, place):
            listed = Related("referenced_by", context)
            return Related("mapped_by", Form("class", where=(listed,))) if kind == "table" else listed
        case Related("uses" | "references", to) if _is_plainly_a_model(naming, to):
            return condition.but(relation="points_at")
        case Related("used_by" | "referenced_by", to) if _is_plainly_a_model(naming, to):
            # The tables that a class uses are those that its code queries.
            return condition if kind == "table" != to.kind else condition.but(relation="pointed_at_by")
    return condition


def _is_plainly_a_model(naming: Naming, to: Form) -> bool:
    return bool(
        to.symbol
        and (to.kind != "code" or to.symbol[0].isupper() or naming.labels(to) <= {"Table"})
        and _tables(naming, to)
    )


def _context(naming: Naming, place: Form) -> Form | None:
    """The entities in a `DbContext` are those that it names."""
    contexts = Form(
        "class", where=(Related("inherits", Form("external", where=(Has("name", "contains", "DbContext"),)), "any"),)
    )
    if place.symbol == "DbContext":
        return contexts if naming.exists(contexts) else None
    return place if naming.labels(place) == {"Class"} and naming.exists(place.having(*contexts.where)) else None


def _models(naming: Naming, named: Form) -> list[Symbol]:
    found = [group[0] for group in shipped(naming.reader, naming.meanings(named.but(kind="type")))]
    return [hop.origin for hop in step(naming.reader, found, ("MAPS_TO",))] if named.kind != "table" else []


def _tables(naming: Naming, named: Form) -> list[Symbol]:
    mapped = dict.fromkeys(hop.reached for hop in step(naming.reader, _models(naming, named), ("MAPS_TO",)))
    return list(mapped) or naming.symbols(named.but(kind="table"))


def _mapped_to(naming: Naming, tables: list[Symbol]) -> list[Symbol]:
    return [hop.reached for hop in step(naming.reader, tables, ("MAPS_TO",), backwards=True)]


def _is_classless(naming: Naming, model: Form) -> bool:
    return not naming.exists(_MODELS) and len(_tables(naming, model)) == 1 and naming.labels(model) != {"Class"}


def _columns(naming: Naming, form: Form) -> Request | Noun | None:
    """A table's own list is exact. With none, the fields of its model stand for its columns."""
    match form:
        case Form(
            "field" | "code" | "method",
            None,
            (Related("within", owner),) | (Has("decorators"), Related("within", owner)),
        ):
            is_asked_for = owner.kind == "table"
        case Form("field", None, (Related("defined_by", Form(where=(AnyOf((Related("maps_to", owner), _)),))),)):
            is_asked_for = True
        case _:
            return None
    if not owner.symbol or (form.kind, len(form.where)) == ("method", 1) or (form.kind == "code" and not is_asked_for):
        return None
    models, tables = _models(naming, owner), _tables(naming, owner)
    is_other = not models and naming.labels(owner.but(kind="type")) == {"Class"}
    has_fields = any(not (each.path or "").endswith(_WITHOUT_FIELDS) for each in models)
    if len(tables) != 1 or (not is_asked_for and (is_other or has_fields)):
        return None
    table = Form("table", tables[0].name)
    if naming.exists(table.having(Has("columns"))):
        return Request("tables", (("show", "columns"), ("table", tables[0].name)))
    if not is_asked_for:
        return None
    naming.doubt = _BY_FIELDS
    fields = replaced(COLUMNS, HOLE, table)
    return Noun(fields.having(Not(IS_DUNDER)) if naming.exists(fields.having(IS_DUNDER)) else fields)


def _between(naming: Naming, one: Form, other: Form) -> Form:
    """The fields by which two models lead to each other, or else whichever of the two points at the other."""
    kind = "class" if _models(naming, one) and _models(naming, other) else "table"
    first, second = end(naming, one, kind), end(naming, other, kind)
    ways = ((first, second), (second, first))
    holders = Form(kind, where=(AnyOf(tuple(AllOf((Is(near), Related("points_at", far))) for near, far in ways)),))
    if not naming.exists(holders):
        raise Unknowable("No relation joins the two directly. Ask what each is related to.")
    names = (AllOf((Related("defined_by", near), holding(naming.symbols(far)[0].name))) for near, far in ways)
    if kind == "class" and naming.exists(fields := Form("field", where=(AnyOf(tuple(names)),))):
        naming.doubt = BY_MARKS
        return fields
    return holders


def _adding(naming: Naming, added: Form) -> Request | Noun:
    """A column is sought as text, so only a single migration that has it can be the answer."""
    name, tables = added.symbol or "", _tables(naming, added)
    if len(tables) == 1 and naming.exists(Form("table", tables[0].name, (Has("migration"),))):
        return Request("tables", (("show", "migrations"), ("table", tables[0].name)))
    migrations = with_roles(naming, Form(where=(described_as("migration"),)))
    spellings = filter(naming.occurs, (f'"{name}"', f"'{name}'", f":{name}"))
    if (named := any_of(*map(holding, spellings))) and naming.count(found := migrations.having(named)) == 1:
        naming.doubt = BY_MARKS
        return Noun(found)
    raise Unknowable(f"The index does not know which migration adds `{name}`. Ask which migrations contain that text.")
