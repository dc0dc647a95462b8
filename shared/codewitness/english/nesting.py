"""Fits what is said of where things lie, and of what they define or override."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names
from codewitness.analyses.lookup.linking import shipped
from codewitness.analyses.query.form import ANYTHING, SORTS, AllOf, AnyOf, Condition, Form, Has, Kind, Related
from codewitness.analyses.walking import step
from codewitness.english.combining import related
from codewitness.english.conditions import decorated
from codewitness.english.costs import RARE
from codewitness.english.kinds import FILE_KINDS, FILES, FOLDER_KINDS, RESOURCES, is_of_label, may_be
from codewitness.english.naming import Misfit, Naming
from codewitness.english.restating import belonging
from codewitness.english.roles import as_place
from codewitness.english.settling import check_value, settled

if TYPE_CHECKING:
    from codewitness.english.type_check import Fitting


def fit_place(fitting: Fitting, condition: Related, kind: Kind) -> Condition:
    naming = fitting.naming
    is_everywhere = condition.relation == "within" and condition.to in (Form(), Form("module"), Form("symbol"))
    if condition.times or condition.to == ANYTHING or is_everywhere:
        raise Misfit("The question does not say where to look.")
    place = as_place(naming, condition.to, kind)
    if meant := belonging(naming, place, kind):
        return fitting.condition(meant, kind)
    if place.symbol is None:
        return _placed(naming, condition.but(to=fitting.things(place)), kind)
    special = _special_place(naming, place, kind)
    return special or _placed(naming, condition.but(to=settled(naming, place, "within")), kind)


def _special_place(naming: Naming, place: Form, kind: Kind) -> Condition | None:
    found = [group[0] for group in naming.meanings(place, "within")]
    far = {each.label for each in found}
    if kind in ("method", "constructor", "field") and place.kind == "code":
        is_class_name = not far and re.fullmatch(r"[A-Z]\w*", place.symbol or "")
        if is_class_name or (not far <= FILES and naming.meanings(place.but(kind="type"))):
            return Related("defined_by", settled(naming, place.but(kind="type"), "defines"))
    in_namespace = Has("qualified_name", "starts_with", f"{place.symbol}.")
    if not far and "." in (place.symbol or "") and naming.exists(Form("type", where=(in_namespace,))):
        return in_namespace
    if holder := _the_one_with(naming, place, kind):
        return _placed(naming, Related("within", holder), kind)
    if far == {"Project"}:
        return Has("project", "=", found[0].name)
    # A Java package has a folder under each source root.
    packages = {re.sub(r".*/(java|kotlin)/", "", each.qualified_name) for each in found}
    if len(found) > 1 and len(packages) == 1 and far == {"Folder"}:
        return AnyOf(tuple(Related("within", Form(symbol=each.qualified_name)) for each in found))
    return None


def _the_one_with(naming: Naming, place: Form, kind: Kind) -> Form | None:
    """Of the files and folders that `the auth module` may be, the one that holds such things."""
    word = (place.symbol or "").rstrip("/")
    if not (naming.says(f"{re.escape(word)}$") and naming.says("module$|blueprint|router|app$")) or place.where:
        return None
    folders = [each for each in names.folders(naming.reader) if each.name == word]
    files = [each for each in names.named(naming.reader, word) if each.label == "Module" and each.path]
    for found in (folders, files):
        places = [naming.form_of(each) for (each,) in shipped(naming.reader, [(each,) for each in found])]
        holders = [each for each in places if naming.exists(Form(kind, where=(Related("within", each),)))]
        if len(holders) == 1 and (len(folders) + len(files) > 1 or not naming.meanings(place, "within")):
            return holders[0]
    return None


def _placed(naming: Naming, condition: Related, kind: Kind) -> Condition:
    """The members of a class are those that it defines itself. A route is also where its handler is."""
    far, is_direct = naming.labels(condition.to, "within"), condition.relation == "defined_by"
    holds_nothing = not far.isdisjoint((*RESOURCES, "External", "Package")) or (kind in FILE_KINDS and not far <= FILES)
    lies_nowhere = kind in ("external", "package", "project")
    if holds_nothing or lies_nowhere or (kind == "module" and far == {"Module"} and is_direct):
        raise Misfit(f"No {kind} lies there.")
    _require_members(naming, condition.to, far, kind)
    if far == {"Class"} and is_of_label(kind, "Class"):
        naming.cost += RARE
    elif far == {"Class"} and kind not in ("code", "anything"):
        is_direct = True
    placed = Related("defined_by" if is_direct and far.isdisjoint(FILES - {"Module"}) else "within", condition.to)
    if kind == "route" and far == {"Module"}:
        return AnyOf((placed, Related("handled_by", Form(where=(placed,)))))
    return placed


def _require_members(naming: Naming, holder: Form, far: set[str], kind: Kind) -> None:
    """Classes are seldom in a class, or methods in a function. Where none is, something else was meant."""
    if far == {"Function"} and kind == "method" and holder.symbol is None:
        raise Misfit("Methods are defined in classes, and not in functions.")
    is_seldom = is_of_label(kind, "Class") and far in ({"Class"}, {"Function"})
    if holder.symbol and (is_seldom or (far == {"Function"} and kind in ("method", "symbol"))):
        members = step(naming.reader, naming.symbols(holder, "within"), ("DEFINES",))
        if not may_be(kind, (hop.reached.label for hop in members)):
            raise Misfit(f"No {kind} is defined inside `{holder.symbol}`.")


def fit_member(fitting: Fitting, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
    naming, to = fitting.naming, condition.to
    if to.kind == "route" and kind not in FILE_KINDS:
        return fitting.condition(condition.but(relation="handles"), kind)
    if to.kind == "table" and to.symbol and kind in FILE_KINDS:
        to = Form(where=(AnyOf((Related("maps_to", to), Related("writes", to))),))
    if to.symbol is None:
        return _holding(condition.but(to=fitting.things(to)), kind)
    if kind not in FILE_KINDS and naming.is_only_a_decorator(to, kind):
        is_on_classes = naming.exists(Form("class", where=(decorated(to.symbol),)))
        if not (is_of_label(kind, "Function") or kind in ("route", "definition") or is_on_classes):
            raise Misfit(f"`{to.symbol}` is a decorator. Say what is decorated with it.")
        return fitting.condition(decorated(to.symbol), kind)
    if is_of_label(kind, "Function") and naming.is_never_local(to):
        raise Misfit(f"No function defines `{to.symbol}`.")
    if is_subclass and not to.symbol.isidentifier() and naming.labels(to) == {"Function"}:
        return fit_override(fitting, related("overrides", to), kind, is_subclass)
    return _holding(condition.but(to=_named_member(fitting, to, kind, is_subclass)), kind)


def _named_member(fitting: Fitting, member: Form, kind: Kind, is_subclass: bool) -> Form:
    """`defines save` is about any member of that name."""
    naming, name = fitting.naming, member.symbol or ""
    if member.kind == "route":
        return fitting.named_end("contains", member)
    if member.where or not name.isidentifier():
        return settled(naming, member, "defines")
    is_sure = member.kind != "code" or is_subclass or naming.meanings(member.but(kind="function"))
    if kind in ("function", "method", "code") or not is_sure:
        naming.require_code(name)
    return fitting.things(Form("symbol" if member.kind == "code" else member.kind, where=(Has("name", "=", name),)))


def _holding(condition: Related, kind: Kind) -> Condition:
    member, is_folder = condition.to, kind in FOLDER_KINDS
    allowed = {"Class", "Function", "Variable", "Route", *(["Module"] if is_folder else [])}
    is_vague = member.symbol is None and member.kind in ("code", "method") and condition.relation == "defines"
    if member in (Form(), ANYTHING) or (is_vague and (is_of_label(kind, "Function") or kind == member.kind == "code")):
        raise Misfit("The question does not say how its two parts are related.")
    if not may_be(member.kind, allowed) or set(SORTS[kind].labels) <= {"Variable", *RESOURCES}:
        raise Misfit(f"No {kind} defines a {member.kind}.")
    if condition.times and (is_folder or member.kind == "route"):
        raise Misfit("That cannot be compared with a number. Ask how many there are per file or folder.")
    relation = "contains" if kind in FILE_KINDS else condition.relation
    return condition.but(relation="defines" if condition.times else relation, depth=1)


def fit_override(fitting: Fitting, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
    """`overrides save`, with no class before it, is about every method of that name."""
    naming, to = fitting.naming, condition.to
    is_bare = not to.where and (to.symbol or "").isidentifier() and naming.labels(to) != {"Class"}
    is_holder = SORTS[kind].labels in (("Class",), ("Module",))
    namesakes = [group[0] for group in naming.meanings(to.but(kind="function"))]
    if {each.kind for each in namesakes} == {"function"}:
        naming.cost += RARE
    is_overridden = naming.is_target(to.but(kind="function"), "OVERRIDES")
    if is_bare and (len(namesakes) > 1 or is_subclass or not is_overridden) and (namesakes or is_holder):
        overriding = _overriding_any(naming, to.symbol or "", is_subclass)
    else:
        overriding = (condition.but(to=fitting.far_end(condition)),)
    if is_holder:
        return Related("contains" if kind == "module" else "defines", Form("method", where=overriding))
    return AllOf(overriding) if len(overriding) > 1 else overriding[0]


def _overriding_any(naming: Naming, name: str, is_subclass: bool) -> tuple[Condition, ...]:
    named = Has("name", "=", name)
    check_value(naming, named, "function")
    if is_subclass:
        return (named,)
    if step(naming.reader, names.named(naming.reader, name), ("OVERRIDES",)):
        return named, Related("overrides")
    # A base outside the project leaves no edge, so then any subclass's method of that name counts.
    return named, AnyOf((Related("defined_by", Form("type", where=(Related("inherits"),))), decorated("Override")))
