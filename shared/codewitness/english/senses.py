"""The sense of a word that has several, going by the words and names beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from codewitness.analyses.query.form import (
    MEANINGS,
    SORTS,
    AllOf,
    AnyOf,
    Condition,
    Form,
    Has,
    Kind,
    Not,
    Related,
    Relation,
)
from codewitness.english.meanings import description_in
from codewitness.english.naming import Naming

FILES = {"Module", "Folder"}

_ROLES = ("handlers", "hooks", "views", "callbacks", "tasks", "commands", "routes", "endpoints", "listeners")
_KIND_OF_LABELS: dict[frozenset[str], Kind] = {
    frozenset({"Module"}): "module",
    frozenset({"Class"}): "type",
    frozenset({"Function"}): "function",
    frozenset({"Class", "Function", "Variable"}): "symbol",
}


def kind_of(labels: Iterable[str]) -> Kind:
    return _KIND_OF_LABELS.get(frozenset(labels), "code")


def narrowed_kind(naming: Naming, form: Form) -> Kind:
    """What `who` and `what` stand for, going by what is said of them."""
    if form.kind != "code":
        return form.kind
    labels = {"Module", "Class", "Function", "Variable"}
    for condition in form.where:
        if isinstance(condition, Related) and condition.relation != "within":
            labels &= set(MEANINGS[meant_relation(naming, condition, "code")].near)
    if form.order and form.order.by in MEANINGS:
        labels &= set(MEANINGS[form.order.by].near)
    return kind_of(labels)


def meant_relation(naming: Naming, condition: Related, kind: Kind) -> Relation:
    """The relation that a verb stands for, with this subject and object: to use a module is to import it."""
    to, far = condition.to, naming.labels(condition.to)
    is_file, may_be_file = bool(far) and far <= FILES, kind in ("code", "module", "external")
    is_class = SORTS[kind].labels == ("Class",)
    match condition.relation:
        case "uses" if may_be_file and (is_file or naming.is_package(to)):
            return "imports"
        case "used_by" if may_be_file and is_file:
            return "imported_by"
        case "imported_by" if naming.is_package(to):
            return "imports"
        case "implements" | "inherits" if naming.labels(to, "uses") == {"Function"}:
            is_member = condition.relation == "implements" and is_class and (to.symbol or "").isidentifier()
            return "defines" if is_member else "overrides"
        case "implemented_by" | "inherited_by" if far == {"Function"}:
            return "overridden_by"
        case "instantiates" if naming.labels(to, "uses") == {"External"}:
            return "calls"
        case "calls" if far == {"Variable"} and to.symbol:
            return "uses"
        case "called_by" if is_class:
            return "instantiated_by"
    return condition.relation


def is_borne_out(condition: Condition, form: Form) -> bool:
    """`the schedulers that extend AsyncScheduler` are simply its subclasses, and a decorator makes a handler."""
    links = [each for each in form.where if isinstance(each, Related) and each.relation in ("inherits", "implements")]
    bases = " ".join(link.to.symbol or "" for link in links).lower()
    bases += " exception error" * bool(re.search("error|exception", bases))
    word = description_in(condition)
    is_decorated = any(isinstance(each, Has) and each.property == "decorators" for each in form.where)
    return word is not None and (re.sub("e?s$", "", word) in bases or (is_decorated and word in _ROLES))


def is_about_itself(condition: Condition) -> bool:
    """Whether it says where or what a thing is, rather than what it does."""
    match condition:
        case Related(relation):
            return relation in ("within", "defined_by")
        case Not(inner):
            return is_about_itself(inner)
        case AllOf(parts) | AnyOf(parts):
            return all(map(is_about_itself, parts))
    return isinstance(condition, Has)
