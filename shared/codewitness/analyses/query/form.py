"""The logical form of a question: a kind of thing, conditions on it, and what to return."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import msgspec

from codewitness.analyses.query.terms import MEANINGS as MEANINGS
from codewitness.analyses.query.terms import NESTING, PROPERTIES, REACHING
from codewitness.analyses.query.terms import SORTS as SORTS
from codewitness.analyses.query.terms import Kind as Kind
from codewitness.analyses.query.terms import Property as Property
from codewitness.analyses.query.terms import Relation as Relation
from codewitness.errors import InvalidInput
from codewitness.graph.vocabulary import LABELS

MAX_PARTS = 60
SIZES = ("lines", "complexity", "parameter_count")

Per = Literal["file", "folder", "class", "language", "method", "service", "project", "name", "package"]
Scope = Literal["any", "every", "itself", "mutual"]
Comparison = Literal["=", ">", ">=", "<", "<="]
Test = Literal[Comparison, "starts_with", "ends_with", "contains", "present"]
Text = Annotated[str, msgspec.Meta(min_length=1, max_length=500, pattern=r"^[^\x00-\x1f]+\Z")]
Number = Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
Depth = Positive | Literal["any"]


class _Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Order(_Part, frozen=True):
    """By a number of each thing, or by how many things it stands in a relation to."""

    by: str
    """One of `SIZES`, or a relation."""
    ascending: bool = False


class Form(_Part, frozen=True):
    """The things of a kind that meet every condition. With `symbol`, that one thing if it meets them."""

    kind: Kind = "code"
    symbol: Text | None = None
    where: tuple[Condition, ...] = ()
    order: Order | None = None
    limit: Positive | None = None
    count: Literal["symbols", "sites", "lines"] | None = None
    per: Per | None = None
    """With `count`, a row for each group. With `order`, `limit` holds for each group."""

    def but(self, **changes: Any) -> Form:
        return msgspec.structs.replace(self, **changes)

    def having(self, *conditions: Condition) -> Form:
        return self.but(where=tuple(dict.fromkeys((*self.where, *conditions))))

    def without(self, *conditions: Condition) -> Form:
        return self.but(where=tuple(each for each in self.where if each not in conditions))

    def links(self, *relations: Relation) -> list[Related]:
        """Its own conditions on these relations, or on any if none is given."""
        links = [each for each in self.where if isinstance(each, Related)]
        return [each for each in links if each.relation in relations] if relations else links


ANYTHING = Form("anything")


class Times(_Part, frozen=True):
    test: Comparison
    value: Number


class Related(_Part, frozen=True, tag="related", tag_field="op"):
    """Stands in the relation, within `depth` steps, to one of the things of `to`, or to as many as `times` says."""

    relation: Relation
    to: Form = ANYTHING
    depth: Depth = 1
    times: Times | None = None
    scope: Scope = "any"
    """Or to `every` one of them; to `itself`; or, if `mutual`, to another that stands in the same relation to it."""

    def but(self, **changes: Any) -> Related:
        return msgspec.structs.replace(self, **changes)


class Has(_Part, frozen=True, tag="has", tag_field="op"):
    property: Property
    test: Test = "present"
    value: Text | Number | None = None


class Is(_Part, frozen=True, tag="is", tag_field="op"):
    """Is one of the things of another form."""

    form: Form


class Not(_Part, frozen=True, tag="not", tag_field="op"):
    condition: Condition


class AllOf(_Part, frozen=True, tag="and", tag_field="op"):
    conditions: Annotated[tuple[Condition, ...], msgspec.Meta(min_length=1)]


class AnyOf(_Part, frozen=True, tag="or", tag_field="op"):
    conditions: Annotated[tuple[Condition, ...], msgspec.Meta(min_length=1)]


Condition = Related | Has | Is | Not | AllOf | AnyOf


_TESTS: dict[str, tuple[str, ...]] = {
    "string": ("=", "starts_with", "ends_with", "contains", "present"),
    "string[]": ("contains", "present"),
    "integer": ("=", ">", ">=", "<", "<="),
    "boolean": ("present",),
}


def parts_of(part: Form | Condition) -> Iterator[Form | Condition]:
    """This form or condition, and all inside it."""
    yield part
    match part:
        case Form(where=inner) | AllOf(inner) | AnyOf(inner):
            for condition in inner:
                yield from parts_of(condition)
        case Related(to=one) | Is(one) | Not(one):
            yield from parts_of(one)


def to_json(form: Form) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(form), type=dict[str, Any])


def from_json(given: Any) -> Form:
    """Read a form. Raises `InvalidInput`, naming the part at fault."""
    try:
        form = msgspec.convert(given, Form)
    except (msgspec.ValidationError, RecursionError) as error:
        raise InvalidInput(f"The form cannot be read: {error!s:.200}.") from None
    parts = list(parts_of(form))
    if len(parts) > MAX_PARTS:
        raise InvalidInput(f"The form has {len(parts)} parts, and may have {MAX_PARTS}. Ask in several steps.")
    for part in parts:
        if fault := _fault(part, is_outermost=part is form):
            raise InvalidInput(f"The form cannot be used: {fault}.")
    return form


def _fault(part: Form | Condition, is_outermost: bool) -> str | None:
    match part:
        case Has():
            return _fault_of_test(part)
        case Related():
            return _fault_of_relation(part)
        case Form(kind=kind) if kind not in SORTS:
            return _unknown("kind", kind, SORTS)
        case Form() if not is_outermost and (part.order or part.limit or part.count or part.per):
            return "only the outermost form may have `order`, `limit`, `count` or `per`"
        case Form():
            return _fault_of_order(part.order) or _fault_of_result(part) or _fault_of_place(part)
    return None


def _unknown(what: str, given: str, known: Iterable[str]) -> str:
    return f"{given!r:.60} is no {what}; use one of {', '.join(known)}"


def _fault_of_test(has: Has) -> str | None:
    if has.property not in PROPERTIES:
        return _unknown("property", has.property, PROPERTIES)
    kind = PROPERTIES[has.property]
    if has.test not in _TESTS[kind]:
        return f"`{has.property}` takes the tests {', '.join(_TESTS[kind])}"
    if has.property in ("parameter_types", "text") and has.test != "contains":
        return f"`{has.property}` takes the test contains"
    wanted = type(None) if has.test == "present" else int if kind == "integer" else str
    if not isinstance(has.value, wanted):
        needs = {int: "a number", str: "text"}.get(wanted, "nothing")
        return f"the test `{has.test}` of `{has.property}` needs {needs} as its value"
    return None


def _fault_of_relation(related: Related) -> str | None:
    if related.relation not in MEANINGS:
        return _unknown("relation", related.relation, MEANINGS)
    is_direct = related.depth == 1 and related.relation not in (*NESTING, *REACHING)
    if related.times and not (is_direct and related.scope in ("any", "mutual")):
        return "`times` counts direct relations only, and goes with neither `every` nor `itself`"
    if related.scope in ("every", "mutual") and not is_direct:
        return f"`{related.scope}` goes with direct relations only"
    if related.scope == "itself" and (related.to != ANYTHING or related.relation in NESTING):
        return "`itself` takes no `to`, and nothing contains itself"
    return None


def _fault_of_order(order: Order | None) -> str | None:
    if order is None or order.by in SIZES:
        return None
    if order.by in (*NESTING, *REACHING):
        return "only direct relations can be counted: order by `defines` to count what is inside"
    return None if order.by in MEANINGS else _unknown("order", order.by, (*SIZES, *MEANINGS))


def _fault_of_result(form: Form) -> str | None:
    if form.count and (form.order or (form.limit and not form.per)):
        return "`count` does not go with `order`, nor with `limit` unless there is `per`"
    if form.count == "lines":
        is_of_files = form.kind == "module" and form.per in ("file", "folder", "language", "service", "project")
        return None if is_of_files else "`lines` are counted of modules, per file, folder, language, service or project"
    if form.per in ("method", "package", "service") and form.count != "symbols":
        return f"`per` needs `count` to be `symbols` when it is `{form.per}`"
    if form.per and form.count != "symbols" and not (form.order and form.limit):
        return "`per` needs `count` to be `symbols`, or both `order` and `limit`"
    return None


def _fault_of_place(form: Form) -> str | None:
    """To ask where a table or a topic lies would find nothing, and pass for an answer."""
    has = {name for label in SORTS[form.kind].labels for name in LABELS[label].properties}
    if form.per in ("language", "method") and form.per not in has:
        return f"the kind `{form.kind}` has no {form.per}"
    places = (each.to.kind for each in form.where if isinstance(each, Related) and each.relation == "within")
    is_placed = form.per in ("file", "folder", "service") or any(kind != "project" for kind in places)
    if is_placed and "path" not in has:
        return f"the kind `{form.kind}` lies in no file; ask about the code that uses it"
    return None
