"""What no single edge says, restated in those that the graph has: a route does what the code behind it does."""

from __future__ import annotations

from codewitness.analyses.query.form import ANYTHING, MEANINGS, SORTS, AnyOf, Condition, Form, Has, Kind, Related
from codewitness.english.conditions import IS_TEST, table_of
from codewitness.english.kinds import PLACEMENTS, RESOURCES, is_of_label
from codewitness.english.naming import Naming
from codewitness.english.roles import as_object


def by_way_of_code(naming: Naming, condition: Related, kind: Kind) -> Condition | None:
    """None if the condition can stand as it is."""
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
        return condition.but(to=table_of(to))
    return None if condition.depth == 1 else _done_indirectly(condition, kind, far)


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


def _done_indirectly(condition: Related, kind: Kind, far: set[str]) -> Condition | None:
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
