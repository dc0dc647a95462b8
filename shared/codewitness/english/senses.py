"""The sense of a word that has several, going by the words and names beside it."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.analyses.query.form import ANYTHING, AllOf, AnyOf, Condition, Form, Has, Not, Related
from codewitness.analyses.query.terms import MEANINGS, SORTS, Kind, Relation
from codewitness.english.meanings import inverse
from codewitness.english.naming import Naming
from codewitness.english.parts import IS_TEST, PLACEMENTS, is_of_label
from codewitness.english.roles import as_object

FILES = {"Module", "Folder", "Service", "Project"}
RESOURCES = {"Route", "Table", "Topic", "EnvVar"}

_KIND_OF_LABELS: dict[frozenset[str], Kind] = {
    **{frozenset({label}): label.lower() for label in (*RESOURCES, *FILES, "Function", "Package", "Middleware")},
    frozenset({"Class"}): "type",
    frozenset({"Class", "Function", "Variable"}): "symbol",
}
_OTHER_SENSES: dict[Relation, tuple[Relation, ...]] = {
    "calls": ("requests", "uses"),
    "requests": ("reads",),
    "reads": ("reads_env", "consumes", "uses"),
    "writes": ("publishes",),
    "maps_to": ("handles",),
    "consumes": ("uses",),
    "handles": ("consumes", "catches"),
    "raises": ("publishes",),
    "imports": ("depends_on", "reads_env"),
    "uses": ("depends_on",),
    "defines": ("provides",),
}
"""What else a verb may mean, where its object does not fit the first relation: to call a route is to request it."""


def kind_of(labels: Iterable[str]) -> Kind:
    return _KIND_OF_LABELS.get(frozenset(labels), "code")


def narrowed_kind(naming: Naming, form: Form) -> Kind:
    """What `who` and `what` stand for, going by what is said of them."""
    if form.kind != "code":
        return form.kind
    links = [each for each in form.links() if each.relation != "within"]
    relations = [meant_relation(naming, link, "code") for link in links]
    if form.order and form.order.by in MEANINGS:
        relations.append(form.order.by)
    if not relations:
        return "code"
    labels = set.intersection(*(set(MEANINGS[relation].near) for relation in relations))
    if not {"raised_by", "caught_by"}.isdisjoint(relations):
        return "anything"
    return kind_of(labels & {"Module", "Class", "Function", "Variable"} or labels)


def meant_relation(naming: Naming, condition: Related, kind: Kind) -> Relation:
    """The relation that a verb stands for, with this subject and object: to use a module is to import it."""
    to, far = condition.to, naming.labels(condition.to)
    is_file, may_be_file = bool(far) and far <= FILES, kind in ("code", "module", "external")
    match relation := _sense_by_object(naming, condition, kind):
        case "uses" if (may_be_file or kind == "service") and (is_file or naming.is_package(to)):
            return "imports"
        case "used_by" if may_be_file and is_file:
            return "imported_by"
        case "imported_by" if naming.is_package(to):
            return "imports"
        case "implements" | "inherits" | "implemented_by" | "inherited_by":
            return _kinship(naming, relation, to, kind)
        case "instantiates" if naming.labels(to, "uses") == {"External"} and not naming.is_package(to):
            return "calls"
        case "called_by" if is_of_label(kind, "Class"):
            return "instantiated_by"
    return relation


def _kinship(naming: Naming, relation: Relation, to: Form, kind: Kind) -> Relation:
    """To implement a method is to override it, and to implement a route is to handle it."""
    far = naming.labels(to, "uses")
    if relation == "implements" and (far == {"Route"} or (far != {"Class"} and _is_rpc(naming, to))):
        return "handles"
    if far != {"Function"}:
        return relation
    if MEANINGS[relation].backwards:
        return "overridden_by"
    is_member = relation == "implements" and is_of_label(kind, "Class") and (to.symbol or "").isidentifier()
    return "defines" if is_member else "overrides"


def _is_rpc(naming: Naming, form: Form) -> bool:
    return any(route.name.startswith("GRPC ") for route in naming.symbols(form.but(kind="route")))


def _sense_by_object(naming: Naming, condition: Related, kind: Kind) -> Relation:
    relation, to = condition.relation, condition.to
    if (relation, to.kind) == ("calls", "route") and naming.says("render"):
        return "handles"
    if (kind, relation) == ("table", "maps_to"):
        return "mapped_by"
    if MEANINGS[relation].backwards:
        if kind == "code" and relation in ("read_by", "consumed_by"):
            return relation if naming.exists(Form(kind_of(MEANINGS[relation].near))) else "used_by"
        return inverse(_sense_for(inverse(relation), set(SORTS[kind].labels)))
    if to.symbol is None or to.kind != "code":
        return _sense_for(relation, set(SORTS[to.kind].labels))
    if relation in ("reads", "writes") and (naming.is_model(to) or naming.table_for(to)):
        return relation
    senses = (relation, *_OTHER_SENSES.get(relation, ()))
    unlikely = {
        "requests": naming.labels(to) in ({"Variable"}, {"Module"}),
        "catches": not (to.symbol.endswith(("Error", "Exception")) or naming.is_target(to, "RAISES")),
        "depends_on": kind == "code",
    }
    fitting = (sense for sense in senses if (sense == relation or not unlikely.get(sense)) and naming.labels(to, sense))
    return relation if relation in ("imports", "uses") and naming.is_package(to) else next(fitting, relation)


def _sense_for(relation: Relation, objects: set[str]) -> Relation:
    """Code is never the reason for another sense: `functions that read files` does not ask what uses a module."""
    if objects.isdisjoint((*RESOURCES, "Package", "Port", "Variable")) and relation != "handles":
        return relation
    senses = (relation, *_OTHER_SENSES.get(relation, ()))
    return next((sense for sense in senses if not objects.isdisjoint(MEANINGS[sense].far)), relation)


def by_way_of_code(naming: Naming, condition: Related, kind: Kind) -> Condition | None:
    """What no one edge says, restated: a route does what the code that it reaches does."""
    relation, to, far = condition.relation, condition.to, naming.labels(as_object(naming, condition.to))
    meaning = MEANINGS[relation]
    if relation in (*PLACEMENTS, "reaches", "reached_by"):
        return None
    if relation == "uses" and not far and naming.is_only_a_decorator(to, kind):
        return Has("decorators", "contains", to.symbol)
    if kind == "route" and "Route" not in meaning.near:
        return _done_by_route(naming, condition)
    if far == {"Route"} and "Route" not in meaning.far and meaning.backwards:
        return _done_to_by_route(naming, condition)
    if (kind, relation) == ("table", "used_by") and to.symbol and far <= {"Class", "Function"} and not naming.is_direct:
        return Related("reached_by", to, "any")
    if relation in ("reads", "writes") and (table := naming.table_for(to)):
        return condition.but(to=table)
    if relation == "imports" and (is_of_label(kind, "Class") or kind == "definition"):
        return Related("within", Form("module", where=(condition,)))
    if relation == "imported_by" and far <= {"Class", "Function"} and not naming.meanings(to, relation):
        files = {each.path for each in naming.symbols(to)}
        return condition.but(to=Form(symbol=files.pop())) if len(files) == 1 else None
    is_class = far == {"Class"} and to.kind in ("code", "project")
    if relation == "calls" and is_class and not naming.is_target(to, "INSTANTIATES"):
        # A framework makes the services, so to call one is to call its methods.
        methods = Form("function", where=(Related("within", to),))
        return condition.but(to=methods) if to.symbol else condition.but(relation="uses")
    if relation == "calls" and naming.is_package(to):
        return condition.but(to=Form("external", where=(Has("qualified_name", "starts_with", f"{to.symbol}."),)))
    if relation in ("reads", "writes", "maps_to") and naming.is_model(to):
        return condition.but(to=Form("table", where=(Related("mapped_by", to),)))
    return None if condition.depth == 1 else _at_a_remove(condition, kind, far)


def _done_to_by_route(naming: Naming, condition: Related) -> Condition:
    if condition.relation == "called_by" and condition.depth != 1:
        return condition.but(relation="reached_by")
    is_direct = naming.is_direct or condition.relation in ("called_by", "instantiated_by")
    way = Related("handles", condition.to) if is_direct else Related("reached_by", condition.to, "any")
    return condition.but(to=Form(where=(way,)), depth=1)


def _done_by_route(naming: Naming, condition: Related) -> Condition | None:
    if naming.is_direct or condition.times:
        return Related("handled_by", Form(where=(condition,)))
    depth = "any" if condition.depth == 1 else condition.depth
    if condition.relation in ("calls", "uses", "requests") and condition.to != ANYTHING:
        return condition.but(relation="reaches", depth=depth)
    return Related("reaches", Form(where=(condition.but(depth=1),)), depth)


def _at_a_remove(condition: Related, kind: Kind, far: set[str]) -> Condition | None:
    """One table does not write to another, so to write to it indirectly is to call something that does."""
    meaning, direct = MEANINGS[condition.relation], condition.but(depth=1)
    if far and far <= RESOURCES and condition.relation in ("uses", "requests"):
        return condition.but(relation="reaches")
    is_of_tests = condition.relation in ("called_by", "requested_by") and condition.to.where == (IS_TEST,)
    if is_of_tests or (kind in ("table", "topic", "envvar") and condition.relation == "used_by"):
        return condition.but(relation="reached_by")
    if not set(meaning.near).isdisjoint(meaning.far):
        return None
    calls = condition.depth if condition.depth == "any" else condition.depth - 1
    if meaning.backwards:
        return AnyOf((direct, direct.but(to=Form("function", where=(Related("called_by", condition.to, calls),)))))
    return AnyOf((direct, Related("calls", Form("function", where=(direct,)), calls)))


def belonging(naming: Naming, owner: Form, kind: Kind) -> Condition | None:
    """`of` and `in` between things that do not nest, as in `the handler of a route` or `the tables of a service`."""
    near, far = set(SORTS[kind].labels), naming.labels(owner, "within") or naming.labels(owner)
    if far == {"Project"} and owner.symbol and near & {*RESOURCES, "Package"}:
        return Has("project", "=", owner.symbol)
    if kind == "route" and (owner.symbol or "").startswith("/"):
        return Has("url", "starts_with", owner.symbol)
    if kind == "route" and far & {"Class", "Function"}:
        return Related("handled_by", owner)
    if kind in ("table", "topic", "envvar"):
        return Related("mapped_by" if (kind, far) == ("table", {"Class"}) else "used_by", owner)
    if far == {"Route"} and ("Function" in near or ("Class" in near and owner.symbol)):
        return Related("handles", owner)
    return Related("maps_to", owner) if (far, near) == ({"Table"}, {"Class"}) else None


def is_about_itself(condition: Condition) -> bool:
    """Whether it says where or what a thing is, rather than what it does."""
    match condition:
        case Related(relation):
            return relation in ("within", "defined_by")
        case Not(inner):
            return is_about_itself(inner)
        case AllOf(parts) | AnyOf(parts):
            return all(map(is_about_itself, parts))
    return isinstance(condition, Has) and condition.property != "text"
