"""The sense of a word that has several, going by the words and names beside it."""

from __future__ import annotations

from codewitness.analyses.query.form import MEANINGS, SORTS, Form, Kind, Related, Relation
from codewitness.english.combining import inverse
from codewitness.english.kinds import FILES, RESOURCES, is_of_label, kind_of
from codewitness.english.naming import Naming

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
    routes = naming.symbols(to.but(kind="route")) if relation == "implements" and far != {"Class"} else []
    if (relation, far) == ("implements", {"Route"}) or any(route.name.startswith("GRPC ") for route in routes):
        return "handles"
    if far != {"Function"}:
        return relation
    if MEANINGS[relation].backwards:
        return "overridden_by"
    is_member = relation == "implements" and is_of_label(kind, "Class") and (to.symbol or "").isidentifier()
    return "defines" if is_member else "overrides"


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
    """A verb keeps its sense before a kind of code: `functions that read files` does not ask what uses a module."""
    if objects.isdisjoint((*RESOURCES, "Package", "Port", "Variable")) and relation != "handles":
        return relation
    senses = (relation, *_OTHER_SENSES.get(relation, ()))
    return next((sense for sense in senses if not objects.isdisjoint(MEANINGS[sense].far)), relation)
