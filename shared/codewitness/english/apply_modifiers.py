"""Applies each modifier of a phrase to its logical form."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Form, Has, Is, Not, Order, Per, Related, parts_of
from codewitness.analyses.query.terms import SORTS, Kind, Relation
from codewitness.english.combining import reaching, relate, related, replaced, spread
from codewitness.english.conditions import IS_TEST, IS_TOP_LEVEL
from codewitness.english.kinds import PLACEMENTS
from codewitness.english.parts import ANY_DEPTH, Grouping, Joined, Limit, Modifier, MostOf, Noun, Objects, Owner, Reach
from codewitness.english.stand_ins import HOLE, IT, THOSE, roles_of, topic_in

_WIDENING = ("function", "type", "class", "variable", "module", "definition", "symbol", "code", "anything")
GROUPS: dict[Kind, Per] = {"module": "file", **{kind: kind for kind in ("folder", "class", "service", "project")}}


def modified(form: Form | None, *modifiers: Modifier | None) -> Form | None:
    """The form with each modifier applied. One that needs a later one, as `direct` needs `call X`, waits for it."""
    waiting = []
    given = list(_flattened(modifiers))
    is_depth_given = any(isinstance(each, Reach) and not each.is_implied for each in given)
    for modifier in given:
        if is_depth_given and isinstance(modifier, Reach) and modifier.is_implied:
            continue
        changed = form and _apply(form, modifier)
        if changed is None:
            waiting.append(modifier)
        form = changed or form
    for modifier in waiting:
        form = form and _apply(form, modifier)
    return form


def _flattened(modifiers: Iterable[Modifier | None]) -> Iterable[Modifier]:
    for modifier in modifiers:
        if isinstance(modifier, tuple):
            yield from _flattened(modifier)
        elif modifier is not None:
            yield modifier


def _apply(form: Form, modifier: Modifier) -> Form | None:
    match modifier:
        case "nothing":
            return form
        case "count":
            return form.but(count=form.count or "symbols")
        case "with inherited" | "only inherited":
            return _with_inherited(form, modifier == "only inherited")
        case "itself too":
            return _with_itself(form)
        case Reach():
            return _with_reach(form, modifier)
        case Order() | Limit() | Grouping() | MostOf():
            return _arranged(form, modifier)
        case Owner(objects, may_be_place):
            return _with_owner(form, objects) if may_be_place or HOLE in parts_of(form) else None
        case AllOf(conditions):
            return form.having(*conditions)
        case Has() if topic_in(modifier) and not _has_a_topic(form):
            return None
        case Is(other) if other.symbol is None and (other.kind == form.kind or _is_narrower(other, form)):
            return form.but(kind=other.kind).having(*other.where)
    return form.having(modifier) if isinstance(modifier, Condition) else None


def _has_a_topic(form: Form) -> bool:
    """Functions are not named for their topic surely enough to be listed by it."""
    is_role = bool(roles_of(form)) or IS_TEST in form.where
    return is_role or form.kind in ("envvar", "package", "route", "table", "topic", "class", "struct", "interface")


def _arranged(form: Form, modifier: Order | Limit | Grouping | MostOf) -> Form | None:
    match modifier:
        case Order() if form.order in (None, modifier):
            return form.but(order=modifier)
        case Limit(number) if number and form.limit in (None, number):
            return form.but(limit=number)
        case Grouping(per) if form.per in (None, per):
            return form.but(per=per)
        case MostOf(members) if form.kind in GROUPS and not form.order and all(map(_holds_of_members, form.where)):
            return members.having(*form.where).but(count="symbols", per=GROUPS[form.kind], limit=form.limit)
        case MostOf(members) if form.kind == "code" and len(form.where) == 1 and roles_of(form):
            holders = Related("within", Form("class", where=form.where))
            return members.having(holders).but(count="symbols", per="class", limit=form.limit)
    return None


def _holds_of_members(condition: Condition) -> bool:
    match condition:
        case Not(inner):
            return _holds_of_members(inner)
        case Related("within") | Has("is_test" | "language"):
            return True
    return False


def _is_narrower(form: Form, than: Form) -> bool:
    wider = SORTS[than.kind]
    if than.symbol or (wider.kinds and (than.kind != "class" or form.kind == "type")):
        return False
    return than.kind == "code" or set(SORTS[form.kind].labels) <= set(wider.labels)


def _with_reach(form: Form, reach: Reach) -> Form | None:
    """Depth belongs to the last relation that can be deep, and `directly` to a place only if there is none."""
    fitting = [_relation_of(each) for each in form.where if reaching(each, reach) and each != IS_TOP_LEVEL]
    deep = [relation for relation in fitting if relation not in PLACEMENTS]
    if not fitting:
        return None
    relation = (deep or fitting)[-1]
    depths = {part.depth for part in parts_of(form) if isinstance(part, Related) and part.relation == relation}
    if reach == ANY_DEPTH and depths - {1, "any"}:
        return form
    changed = [reaching(each, reach) if _relation_of(each) == relation else each for each in form.where]
    return None if None in changed else modified(form.but(where=()), *changed)


def _relation_of(condition: Condition) -> Relation | None:
    return next((part.relation for part in parts_of(condition) if isinstance(part, Related)), None)


def _with_owner(form: Form, objects: Objects) -> Form | None:
    if HOLE not in parts_of(form):
        place = relate("within", objects)
        is_vague = form.kind == "code" and not roles_of(form)
        return None if place is None or is_vague else modified(form, place)
    if objects == Form() or _repeats_the_noun(form, objects):
        return None
    filled = [
        spread(objects, partial(replaced, each, HOLE), loosely=True) if HOLE in parts_of(each) else each
        for each in form.where
    ]
    return None if None in filled else modified(form.but(where=()), *filled)


def _repeats_the_noun(form: Form, objects: Objects) -> bool:
    """`callers of A but not callers of B` is not about what calls the callers of B."""
    if not isinstance(objects, Joined):
        return False
    items = [each.items[0] if isinstance(each, Joined) and each.by == "not" else each for each in objects.items]
    relation = _relation_of(form.where[0])
    links = (link for each in items if isinstance(each, Form) for link in each.where if isinstance(link, Related))
    return any(link.relation == relation and link.to not in (*items, IT, THOSE) for link in links)


def _with_inherited(form: Form, only: bool) -> Form | None:
    """A class's members take in those of its ancestors, less the ones overridden on the way down."""
    for condition in form.where:
        if isinstance(condition, Related) and condition.relation in ("within", "defined_by") and condition.to.symbol:
            own = Related("defined_by", condition.to.but(kind="type"))
            of_ancestor = Related("defined_by", Form("type", where=(related("inherited_by", own.to),)))
            nearer = Form("method", where=(AnyOf((own, of_ancestor)),))
            is_hidden = Related("overridden_by", nearer)
            inherited = of_ancestor if form.kind == "field" else AllOf((of_ancestor, Not(is_hidden)))
            return modified(form.without(condition), inherited if only else AnyOf((own, inherited)))
    return None


def _with_itself(form: Form) -> Form | None:
    first = form.where[0] if form.where else None
    if not isinstance(first, Related) or first.to.symbol is None or first.to == HOLE:
        return None
    return form.but(where=(AnyOf((first, Is(first.to))), *form.where[1:]))


def either_kind(first: Noun, second: Noun | None) -> Noun | None:
    """`classes and functions`, or `callers and callees`."""
    if second is None:
        return None
    one, other = first.form, second.form
    if one.where == other.where and (one.kind == other.kind or _is_narrower(other, one)):
        return Noun(one)
    if one.where == other.where and _is_narrower(one, other):
        return Noun(other)
    labels = {*SORTS[one.kind].labels, *SORTS[other.kind].labels}
    kind = next((kind for kind in _WIDENING if labels <= set(SORTS[kind].labels)), None)
    if kind is None:
        return None
    is_whole = not (one.where or other.where) and all(each.kind in _WIDENING for each in (one, other))
    if is_whole and labels == set(SORTS[kind].labels):
        return Noun(Form(kind))
    return Noun(Form(kind, where=(AnyOf((Is(one), Is(other))),)))
