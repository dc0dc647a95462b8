"""The logical form of a question: a kind of thing, conditions on it, and what to return."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, get_args

import msgspec

from codewitness.errors import InvalidInput

MAX_PARTS = 60

Kind = Literal[
    "anything",
    "code",
    "symbol",
    "definition",
    "module",
    "type",
    "class",
    "interface",
    "struct",
    "enum",
    "trait",
    "alias",
    "function",
    "method",
    "constructor",
    "variable",
    "constant",
    "field",
    "external",
]
Relation = Literal[
    "calls",
    "called_by",
    "instantiates",
    "instantiated_by",
    "references",
    "referenced_by",
    "uses",
    "used_by",
    "imports",
    "imported_by",
    "inherits",
    "inherited_by",
    "implements",
    "implemented_by",
    "embeds",
    "embedded_by",
    "overrides",
    "overridden_by",
    "defines",
    "defined_by",
    "contains",
    "within",
]
Property = Literal[
    "name",
    "path",
    "language",
    "decorators",
    "parameters",
    "signature",
    "return_type",
    "docstring",
    "lines",
    "complexity",
    "parameter_count",
    "is_public",
    "is_private",
    "is_dunder",
    "is_static",
    "is_abstract",
    "is_async",
    "is_test",
    "is_generated",
]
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

    by: Literal["lines", "complexity", "parameter_count", Relation]
    ascending: bool = False


class Form(_Part, frozen=True):
    """The things of a kind that meet every condition. With `symbol`, that one thing if it meets them."""

    kind: Kind = "code"
    symbol: Text | None = None
    where: tuple[Condition, ...] = ()
    order: Order | None = None
    limit: Positive | None = None
    count: Literal["symbols", "sites"] | None = None

    def but(self, **changes: Any) -> Form:
        return msgspec.structs.replace(self, **changes)

    def having(self, *conditions: Condition) -> Form:
        return self.but(where=tuple(dict.fromkeys((*self.where, *conditions))))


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


class Sort(NamedTuple):
    """The nodes that a kind stands for: these labels, and of them these values of `kind`, if any are given."""

    labels: tuple[str, ...]
    kinds: tuple[str, ...] = ()


SORTS: dict[Kind, Sort] = {
    "anything": Sort(("Module", "Class", "Function", "Variable", "External", "EnvVar")),
    "code": Sort(("Module", "Class", "Function")),
    "symbol": Sort(("Class", "Function", "Variable")),
    "definition": Sort(("Class", "Function")),
    "module": Sort(("Module",)),
    "type": Sort(("Class",)),
    "class": Sort(("Class",), ("class", "interface", "struct", "enum", "trait")),
    "interface": Sort(("Class",), ("interface", "trait")),
    "struct": Sort(("Class",), ("struct",)),
    "enum": Sort(("Class",), ("enum",)),
    "trait": Sort(("Class",), ("trait",)),
    "alias": Sort(("Class",), ("alias",)),
    "function": Sort(("Function",)),
    "method": Sort(("Function",), ("method", "constructor")),
    "constructor": Sort(("Function",), ("constructor",)),
    "variable": Sort(("Variable",)),
    "constant": Sort(("Variable",), ("constant",)),
    "field": Sort(("Variable",), ("field",)),
    "external": Sort(("External",)),
}


class RelationEdges(NamedTuple):
    """A relation in the graph's terms: the types of edge, and the labels at the near and the far end."""

    types: tuple[str, ...]
    near: tuple[str, ...]
    far: tuple[str, ...]
    inverse: Relation
    backwards: bool = False


def _both_ways(relation: Relation, inverse: Relation, types: str, near: str, far: str) -> dict[Relation, RelationEdges]:
    edges, sources, targets = tuple(types.split()), tuple(near.split()), tuple(far.split())
    return {
        relation: RelationEdges(edges, sources, targets, inverse),
        inverse: RelationEdges(edges, targets, sources, relation, backwards=True),
    }


_CODE = "Module Class Function"
_USES = "CALLS INSTANTIATES REFERENCES INHERITS_FROM IMPLEMENTS READS_ENV"

MEANINGS: dict[Relation, RelationEdges] = {
    **_both_ways("calls", "called_by", "CALLS", _CODE, "Function External"),
    **_both_ways("instantiates", "instantiated_by", "INSTANTIATES", _CODE, "Class"),
    **_both_ways("references", "referenced_by", "REFERENCES", _CODE, "Class Function Variable"),
    **_both_ways("uses", "used_by", _USES, _CODE, "Class Function Variable External EnvVar"),
    **_both_ways("imports", "imported_by", "IMPORTS", "Module", "Module External"),
    **_both_ways("inherits", "inherited_by", "INHERITS_FROM IMPLEMENTS", "Class", "Class External"),
    **_both_ways("implements", "implemented_by", "INHERITS_FROM IMPLEMENTS", "Class", "Class External"),
    **_both_ways("embeds", "embedded_by", "INHERITS_FROM", "Class", "Class External"),
    **_both_ways("overrides", "overridden_by", "OVERRIDES", "Function", "Function"),
    **_both_ways("defines", "defined_by", "DEFINES", _CODE, "Class Function Variable"),
    **_both_ways("contains", "within", "DEFINES", _CODE, _CODE + " Variable"),
}

_COMPARISONS = ("=", ">", ">=", "<", "<=")
_TEXT_TESTS = ("=", "starts_with", "ends_with", "contains", "present")
_TESTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("name", "path", "language", "signature", "return_type", "docstring"), _TEXT_TESTS),
    **dict.fromkeys(("decorators", "parameters"), ("contains", "present")),
    **dict.fromkeys(("lines", "complexity", "parameter_count"), _COMPARISONS),
    **{name: ("present",) for name in get_args(Property) if name.startswith("is_")},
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
        case Has(name, test, value):
            if test not in _TESTS[name]:
                return f"`{name}` takes the tests {', '.join(_TESTS[name])}"
            wanted = type(None) if test == "present" else int if _TESTS[name] is _COMPARISONS else str
            if not isinstance(value, wanted):
                needs = {int: "a number", str: "text"}.get(wanted, "nothing")
                return f"the test `{test}` of `{name}` needs {needs} as its value"
        case Related(relation, _, depth, times) if times and (depth != 1 or relation in ("contains", "within")):
            return "`times` counts direct relations only"
        case Form(order=order, limit=limit, count=count):
            if (order or limit or count) and not is_outermost:
                return "only the outermost form may have `order`, `limit` or `count`"
            if count and (order or limit):
                return "`count` does not go with `order` or `limit`"
            if order and order.by in ("contains", "within"):
                return "order by `defines` to count what is inside"
    return None
