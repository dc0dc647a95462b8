"""How the parts of a question combine into the conditions of a logical form."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec

from codewitness.analyses.query.form import ANYTHING, AllOf, AnyOf, Condition, Form, Is, Not, Order, Related
from codewitness.analyses.query.terms import MEANINGS, Relation
from codewitness.analyses.query.wording import DEEP_BY_DEFAULT
from codewitness.english.conditions import IS_TEST
from codewitness.english.kinds import KINSHIP
from codewitness.english.parts import Counted, Every, Modifier, MostOf, Objects, Reach
from codewitness.english.stand_ins import EACH_OTHER, HOLE, ITSELF

Part = TypeVar("Part", bound=Form | Condition)


def steps(depth: int, *, in_calls: bool = False) -> Reach | None:
    return Reach(depth, in_calls=in_calls) if depth else None


def related(relation: Relation, to: Form = ANYTHING) -> Related:
    return Related(relation, to, "any" if relation in DEEP_BY_DEFAULT else 1)


def inverse(relation: Relation) -> Relation:
    return MEANINGS[relation].inverse


def either_way(other: Form, relation: Relation = "points_at") -> Condition:
    return AnyOf((related(relation, other), related(inverse(relation), other)))


def negated(condition: Modifier | None) -> Condition | None:
    if isinstance(condition, Not):
        return condition.condition
    return Not(condition) if isinstance(condition, Condition) else None


def all_of(*conditions: Modifier | None) -> Condition | None:
    return _combined(AllOf, conditions)


def any_of(*conditions: Modifier | None) -> Condition | None:
    return _combined(AnyOf, conditions)


def _combined(kind: type[AllOf | AnyOf], given: Iterable[Modifier | None]) -> Condition | None:
    conditions: list[Condition] = []
    for each in given:
        if not isinstance(each, Condition):
            return None
        conditions += each.conditions if isinstance(each, kind) else [each]
    distinct = tuple(dict.fromkeys(conditions))
    return kind(distinct) if len(distinct) > 1 else next(iter(distinct), None)


def spread(objects: Objects, make: Callable[[Form], Condition | None], *, loosely: bool = False) -> Condition | None:
    """One condition for each coordinated object, joined as they were."""
    if isinstance(objects, Form):
        return make(objects)
    if isinstance(objects, Counted):
        made = make(objects.form)
        return made.but(times=objects.times, depth=1) if isinstance(made, Related) else None
    if isinstance(objects, Every):
        made = make(objects.form)
        if loosely:
            return made
        return made.but(scope="every") if isinstance(made, Related) and made.depth == 1 else None
    parts = [spread(item, make, loosely=loosely) for item in objects.items]
    if objects.by == "not":
        return negated(parts[0])
    return any_of(*parts) if objects.by == "or" or (loosely and objects.by == "and") else all_of(*parts)


def relate(relation: Relation, objects: Objects, reach: Reach | None = None) -> Condition | None:
    is_place = relation in ("within", "defined_by")
    condition = spread(objects, lambda form: _relate_one(relation, form), loosely=is_place)
    return reaching(condition, reach) if reach and condition else condition


def _relate_one(relation: Relation, form: Form) -> Condition | None:
    if form.order or form.limit or form.count:
        return None
    if form in (ITSELF, EACH_OTHER):
        return related(relation).but(scope="itself" if form == ITSELF else "mutual")
    is_bare = form.symbol is None and form.kind in ("code", "module", "function")
    is_language = form.kind == "code" and [getattr(each, "property", "") for each in form.where] == ["language"]
    if relation == "within" and is_bare and (form.where in ((IS_TEST,), (Not(IS_TEST),)) or is_language):
        return form.where[0]
    return related(relation, ANYTHING if form == Form() else form)


def being(form: Form) -> Condition | None:
    """`are public methods`."""
    if form.order or form.limit:
        return None
    first = form.where[0] if form.where and form.symbol is None else None
    is_implied = isinstance(first, Related) and form.kind in ("type", "function") and first.relation in KINSHIP
    if first and (form.kind == "code" or first == IS_TEST or is_implied):
        return all_of(*form.where)
    return Is(form)


def having(form: Form) -> Condition | None:
    """To have callers is to be called, and to have methods is to define them."""
    holes = [each for each in form.links() if each.to == HOLE]
    if form.order or form.limit:
        return None
    if not holes:
        # To have a call of something is to call it.
        return all_of(*form.where) if form.count else Related("defines", form)
    rest = form.but(count=None).without(holes[0])
    is_any = rest == Form() or (rest, holes[0].relation) == (Form("module"), "imported_by")
    return Related(inverse(holes[0].relation), ANYTHING if is_any else rest, holes[0].depth)


def in_role(role: Form, holders: Objects) -> Condition | None:
    """`has X as a base`, from `base` and X."""
    held = having(role)
    if not isinstance(held, Related) or held.relation == "defines" or role.count:
        return None
    return spread(holders, lambda holder: held.but(to=holder))


def most(condition: Condition | None, ascending: bool) -> Order | MostOf | None:
    """`has the most callers`, from `has callers`."""
    if not isinstance(condition, Related) or condition.to.symbol or condition.relation == "within":
        return None
    if condition.relation in ("defines", "contains") and condition.to != Form("method"):
        return None if ascending or condition.to.kind == "package" else MostOf(condition.to)
    if condition.relation == "defined_by" or condition.to.where:
        return None
    return Order("defines" if condition.relation == "contains" else condition.relation, ascending)


def reaching(condition: Condition, reach: Reach) -> Condition | None:
    match condition:
        case Related(relation) if reach.is_of_kin and relation not in KINSHIP:
            return None
        case Related("within" | "contains" | "defines" | "defined_by" as relation):
            direct: Relation = "defined_by" if relation in ("within", "defined_by") else "defines"
            return {1: condition.but(relation=direct), "any": condition}.get(reach.depth)
        case Related(times=None):
            if reach.in_calls and condition.relation == "uses":
                condition = condition.but(relation="calls")
            deep = condition.but(depth=reach.depth)
            return AllOf((deep, Not(condition.but(depth=reach.beyond)))) if reach.beyond else deep
        case Related():
            return condition if reach.depth == 1 else None
        case Not(inner):
            return negated(reaching(inner, reach))
        case AllOf(parts) | AnyOf(parts):
            return _combined(type(condition), [reaching(part, reach) for part in parts])
    return None


def replaced(part: Part, old: Form, new: Form) -> Part:
    """The form or condition with `new` wherever `old` was."""
    fields: dict[str, object] = {}
    match part:
        case Form(symbol=symbol, where=where) if symbol == old.symbol:
            return new.having(*where)  # type: ignore[return-value]
        case Form(where=where):
            fields = {"where": tuple(replaced(each, old, new) for each in where)}
        case AllOf(conditions) | AnyOf(conditions):
            fields = {"conditions": tuple(replaced(each, old, new) for each in conditions)}
        case Related(to=to):
            fields = {"to": replaced(to, old, new)}
        case Is(form):
            fields = {"form": replaced(form, old, new)}
        case Not(inner):
            fields = {"condition": replaced(inner, old, new)}
    return msgspec.structs.replace(part, **fields)


def without_holes(form: Form) -> Form:
    """`callers in the tests` as mere `code in the tests`."""
    where = tuple(each for each in form.where if not (isinstance(each, Related) and each.to == HOLE))
    return form if where == form.where or not where else Form(where=where)
