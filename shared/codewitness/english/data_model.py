"""Fits what is asked of models and tables. People use either word, whether or not their ORM has classes."""

from __future__ import annotations

from codewitness.analyses.lookup.linking import shipped
from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Form, Has, Is, Not, Related, parts_of
from codewitness.analyses.query.terms import MEANINGS, Kind
from codewitness.analyses.symbols import Symbol
from codewitness.analyses.walking import step
from codewitness.english.combining import any_of, replaced
from codewitness.english.conditions import IS_DUNDER, IS_PROPERTY, MODELS, holding, table_of
from codewitness.english.lexicon import COLUMNS
from codewitness.english.naming import BY_MARKS, Misfit, Naming, Unknowable
from codewitness.english.parts import Asked, Noun, Request
from codewitness.english.roles import with_roles
from codewitness.english.stand_ins import HOLE, described_as, in_the_role

RELATIONS = ("points_at", "pointed_at_by", "has_key_to", "keyed_by", "pairs_with", "paired_by")
ANY_MODEL = in_the_role("model")
BETWEEN, ADDING = "<between>", "<adding>"
"""They take the place of an analysis in a request, until the index says what answers it."""

_ROLES = (described_as("model"), described_as("entity"))
_REFERRING = ("uses", "references", "used_by", "referenced_by")
_IS_A_CONTEXT = Related("inherits", Form("external", where=(Has("name", "contains", "DbContext"),)), "any")
_CONTEXTS = Form("class", where=(_IS_A_CONTEXT,))
_BY_FIELDS = "A model's fields stand for its table's columns, which may be fewer or have other names."
_NO_CLASSES = ("external", "table")


def restated(naming: Naming, asked: Asked) -> Asked | None:
    """The request or the plainer form that answers a question about columns, a migration or two models."""
    match asked:
        case Request(analysis) if analysis == BETWEEN:
            return Noun(_between(naming, *asked.names))
        case Request(analysis) if analysis == ADDING:
            return _adding(naming, *asked.names)
        case Noun(Form("table", None, (Related("mapped_by" | "used_by", Form(symbol=str()) as model),)), is_plural):
            return None if is_plural else _its_table(naming, model)
        case Noun(Form("table", None, (role,)) as tables) if role in _ROLES:
            # `Which models are tables?`
            return Noun(tables.but(kind="code"))
        case Noun(form) if not (form.order or form.per):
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
    if Related("has_key_to") in form.where and naming.says("to$"):
        raise Misfit("It is not clear what the key leads to.")
    if not links or form.kind not in ("code", "class"):
        return form
    is_vague, named = form.kind == "code" and not is_of_models, [each for each in links if each.to.symbol]
    is_topic = any((each.to.symbol or "").islower() for each in named) and not naming.says("table|key|fk")
    if is_vague and (is_topic or naming.says("code|where|every|any")):
        raise Misfit("Say whether models or tables are meant.")
    ends = [Related(each.relation, relation_end(naming, each.to, "class")) for each in named]
    is_of_tables = any(each.to.kind == "table" for each in (*ends, *(links if is_vague else ())))
    where = tuple(each for each in form.where if each not in _ROLES)
    if is_of_tables or not naming.exists(MODELS):
        return form.but(kind="table", where=where)
    if any(isinstance(each, Not) or getattr(each, "times", None) for each in where):
        # Other classes have no relations either.
        return form.but(kind="class", where=(*MODELS.where, *where))
    is_outside = is_vague and any(naming.exists(Form(kind, where=(each,))) for each in ends for kind in _NO_CLASSES)
    return form.but(kind="anything" if is_outside else "class", where=where)


def relation_end(naming: Naming, to: Form, kind: Kind) -> Form:
    """The far end of a relation. That of a table is a table, and that of a class is a class if there is one."""
    if to.symbol is None:
        is_any_model = to == Form("table") or (to.kind == "code" and not set(to.where) - set(_ROLES))
        return Form("table" if kind == "table" else "class") if is_any_model else to
    tables = _tables(naming, to)
    table = Form("table", tables[0].name if len(tables) == 1 else to.symbol)
    if kind != "table":
        mapping = step(naming.reader, tables, ("MAPS_TO",), backwards=True)
        models = _models(naming, to) or [hop.reached for hop in mapping]
        if len(models) == 1:
            return naming.form_of(models[0])
        if models:
            return Form("class", where=(Related("maps_to", table),)) if len(tables) == 1 else to.but(kind="class")
        if outside := step(naming.reader, naming.symbols(to.but(kind="external")), ("RELATES_TO",), backwards=True):
            return Form("external", outside[0].origin.qualified_name)
    if not tables:
        raise Misfit(f"`{to.symbol}` is no model or table that the index knows.")
    return table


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
    """One model references another by pointing at it, and uses a table by mapping to it."""
    if not isinstance(condition, Related):
        return condition
    relation, to = condition.relation, condition.to
    if relation == "within" and to.symbol and (context := _context(naming, to)):
        listed = Related("referenced_by", context)
        return Related("mapped_by", Form("class", where=(listed,))) if kind == "table" else listed
    if relation in _REFERRING and naming.says("refer|depend"):
        is_model = to.symbol and (to.kind != "code" or not to.symbol.islower() or naming.labels(to) <= {"Table"})
        if condition.scope == "itself" or (is_model and _tables(naming, to)):
            return condition.but(relation="pointed_at_by" if MEANINGS[relation].backwards else "points_at")
    is_mapping = relation == "uses" and to.kind == "table" and kind != "table"
    return condition.but(relation="maps_to") if is_mapping else condition


def _context(naming: Naming, place: Form) -> Form | None:
    """The entities in a `DbContext` are those that it names."""
    if place.symbol == "DbContext":
        return _CONTEXTS if naming.exists(_CONTEXTS) else None
    return place if naming.labels(place) == {"Class"} and naming.exists(place.having(_IS_A_CONTEXT)) else None


def _models(naming: Naming, named: Form) -> list[Symbol]:
    found = [group[0] for group in shipped(naming.reader, naming.meanings(named.but(kind="type")))]
    return [hop.origin for hop in step(naming.reader, found, ("MAPS_TO",))] if named.kind != "table" else []


def _tables(naming: Naming, named: Form) -> list[Symbol]:
    mapped = dict.fromkeys(hop.reached for hop in step(naming.reader, _models(naming, named), ("MAPS_TO",)))
    return list(mapped) or naming.symbols(named.but(kind="table"))


def _its_table(naming: Naming, model: Form) -> Request | Noun | None:
    """A model that is no class may have a namesake that is one, such as a component."""
    if _models(naming, model):
        return Noun(table_of(model), is_plural=False)
    tables = [] if naming.exists(MODELS) else _tables(naming, model)
    return Request("tables", (("table", tables[0].name),)) if len(tables) == 1 else None


def _columns(naming: Naming, form: Form) -> Request | Noun | None:
    """A table's own list is exact. With none, the fields of its model stand for its columns."""
    owner = next((each for each in parts_of(form) if isinstance(each, Form) and each.symbol and each is not form), None)
    if owner is None:
        return None
    inside, asked = Related("within", owner), form.but(count=None)
    is_of_fields = asked in (Form("field", where=(inside,)), Form("method", where=(IS_PROPERTY, inside)))
    is_of_table = owner.kind == "table" and (is_of_fields or asked == Form(where=(inside,)))
    is_of_columns = is_of_table or asked == replaced(COLUMNS, HOLE, owner)
    is_of_schema = is_of_columns or (is_of_fields and not _has_fields(naming, owner))
    if not is_of_schema or len(tables := _tables(naming, owner)) != 1:
        return None
    table = Form("table", tables[0].name)
    if naming.exists(table.having(Has("columns"))):
        return Request("tables", (("show", "columns"), ("table", tables[0].name)))
    if not is_of_columns:
        return None
    naming.doubt = _BY_FIELDS
    fields = replaced(COLUMNS, HOLE, table).but(count=form.count)
    return Noun(fields.having(Not(IS_DUNDER)) if naming.exists(fields.but(count=None).having(IS_DUNDER)) else fields)


def _has_fields(naming: Naming, owner: Form) -> bool:
    """A model of Rails or Laravel has its columns in the schema alone."""
    if models := _models(naming, owner):
        return not (models[0].path or "").endswith((".rb", ".php"))
    return naming.labels(owner.but(kind="type")) == {"Class"}


def _between(naming: Naming, one: Form, other: Form) -> Form:
    """The fields by which two models lead to each other, or else whichever of the two points at the other."""
    kind = "class" if _models(naming, one) and _models(naming, other) else "table"
    first, second = relation_end(naming, one, kind), relation_end(naming, other, kind)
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
    migrations = with_roles(naming, in_the_role("migration"))
    spellings = filter(naming.occurs, (f'"{name}"', f"'{name}'", f":{name}"))
    if (named := any_of(*map(holding, spellings))) and naming.count(found := migrations.having(named)) == 1:
        naming.doubt = BY_MARKS
        return Noun(found)
    raise Unknowable(f"The index does not know which migration adds `{name}`. Ask which migrations contain that text.")
