"""Fits a parsed form to the index: what a word means depends on what the names beside it turn out to be."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.query.form import (
    ANYTHING,
    MEANINGS,
    SORTS,
    AllOf,
    AnyOf,
    Condition,
    Form,
    Has,
    Is,
    Kind,
    Not,
    Order,
    Related,
    Relation,
)
from codewitness.analyses.walking import step
from codewitness.english.apply_modifiers import modified
from codewitness.english.costs import RARE, SLIGHT, UNUSUAL
from codewitness.english.lexicon import IS_DUNDER, IS_PRIVATE, IS_PUBLIC, IS_TESTED, IS_UNUSED, decorated, language_of
from codewitness.english.meanings import (
    IS_INTERNAL,
    IS_TEST,
    IS_TOP_LEVEL,
    KINSHIP,
    any_of,
    described_as,
    description_in,
    related,
)
from codewitness.english.naming import Misfit, Naming
from codewitness.english.roles import role, side, singular
from codewitness.english.senses import (
    FILES,
    RESOURCES,
    belonging,
    by_way_of_code,
    is_about_itself,
    kind_of,
    meant_relation,
    narrowed_kind,
)
from codewitness.graph.vocabulary import LABELS

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_NOT_ACTS = (
    *KINSHIP,
    "embeds",
    "embedded_by",
    "imports",
    "imported_by",
    "defines",
    "defined_by",
    "maps_to",
    "mapped_by",
)
_ACTS = {name for name, meaning in MEANINGS.items() if not meaning.backwards and name not in _NOT_ACTS}
_ACTED = {MEANINGS[name].inverse for name in _ACTS} - {"within"}
_DOINGS = {*_ACTS, *_ACTED, "overrides"}
_OF_FUNCTIONS = ("is_async", "is_static", "is_abstract", "complexity", "parameters", "parameter_count", "return_type")
_STORED_AS = {"parameter_count": "parameters", "is_dunder": "name", "is_component": "name"} | dict.fromkeys(
    ("is_static", "is_abstract"), "signature"
)
_HOLDERS = ("module", "folder", "service", "project")
_IS_A_TEST = AnyOf(
    (
        Has("name", "starts_with", "test"),
        Has("name", "starts_with", "Test"),
        Has("decorators", "contains", "test"),
        Has("decorators", "contains", "Test"),
    )
)


def _is_among(place: Related, kind: Kind, relations: set[Relation]) -> bool:
    """`the calls in async functions` are made by those functions, and not by others nested in them."""
    is_functions = place.to.symbol is None and SORTS[place.to.kind].labels == ("Function",)
    is_acting = kind == "code" or (SORTS[kind].labels == ("Function",) and not relations.isdisjoint(_DOINGS))
    return place.relation == "within" and is_functions and is_acting and not place.times


def _is_borne_out(word: str, form: Form) -> bool:
    """`the schedulers that extend AsyncScheduler` are simply its subclasses, and what is raised is an exception."""
    links = [each for each in form.where if isinstance(each, Related)]
    if word in ("exception", "error") and any(
        link.relation in ("raised_by", "caught_by", "inherits") for link in links
    ):
        return True
    is_decorated = any(isinstance(each, Has) and each.property == "decorators" for each in form.where)
    bases = " ".join(link.to.symbol or "" for link in links if link.relation in ("inherits", "implements"))
    return word in bases.lower() or (
        is_decorated and word in ("handler", "hook", "view", "callback", "task", "command")
    )


def _is_of_members(name: str, kind: Kind) -> bool:
    return name in ("decorators", "is_async") or (name == "language" and kind != "module")


def _as_instantiation(condition: Related) -> Related:
    match condition:
        case Related("calls", Form("constructor", None, (Related("within", owner),))) if owner.symbol:
            return condition.but(relation="instantiates", to=owner)
        case Related("calls", Form("constructor", str(name), ())):
            return condition.but(relation="instantiates", to=Form(symbol=name))
    return condition


def _tidied(form: Form) -> Form:
    """What handles one route need not be said to handle any, and no one asks which tests have no tests."""
    implied = {Related(each.relation) for each in form.where if isinstance(each, Related) and each.to.symbol}
    form = form.but(where=tuple(each for each in form.where if each not in implied))
    return form.having(Not(IS_TEST)) if Not(IS_TESTED) in form.where else form


def _can_be_both(one: Kind, other: Kind) -> bool:
    return "code" in (one, other) or not set(SORTS[one].labels).isdisjoint(SORTS[other].labels)


class Fitting:
    """Fits one reading. `cost` grows with each stretch of meaning, so that a plainer reading can win."""

    def __init__(self, reader: SnapshotReader, naming: Naming) -> None:
        self._reader = reader
        self.naming = naming
        self._stretch = 0.0

    @property
    def cost(self) -> float:
        return self._stretch + self.naming.cost

    def question(self, form: Form) -> Form:
        """Raises `Misfit` where the form makes no sense of this index."""
        if form.symbol and form.order:
            return self._measured(form)
        if defined := form if form.symbol else self._asks_for_definition(form):
            if self.naming.labels(defined) & {"Folder", "External"}:
                raise Misfit(f"`{defined.symbol}` has no definition in the project.")
            if defined.where and self.naming.labels(defined) == {"Variable"}:
                self.naming.require_code(defined.symbol or "")
            self.naming.require_sought(defined)
            return self.naming.settled(defined, None)
        if any(isinstance(each, Is) and each.form.symbol for each in form.where):
            raise Misfit("The question does not say what to look for.")
        fitted = self.things(self._own_overrides(form))
        if fitted.kind == "code" and not fitted.where:
            raise Misfit("The question does not say what to look for.")
        is_whole = fitted.per == "package" or Has("is_component") in fitted.where
        if fitted.kind == "code" and all(map(is_about_itself, fitted.where)) and not is_whole:
            fitted = fitted.but(kind="definition")
        if fitted.kind == "function" and IS_TEST in form.where and all(map(is_about_itself, fitted.where)):
            fitted = fitted.having(_IS_A_TEST)
        return fitted

    def claim(self, subject: Form, conditions: tuple[Condition, ...]) -> Form:
        labels = self.naming.labels(subject)
        if (subject.symbol or "").endswith("/") or labels in ({"Folder"}, {"Service"}):
            # Whether a folder does something is best shown by the files in it that do.
            return self.things(Form("module", where=(Related("within", subject), *conditions)))
        named = self.naming.settled(subject, None)
        kind = kind_of(self.naming.labels(named))
        fitted = modified(Form(), *(self._condition(each, kind) for each in conditions)) or Form()
        return named.but(where=fitted.where if fitted.kind == "code" else (Is(fitted),))

    def _measured(self, form: Form) -> Form:
        named = self.naming.settled(form.but(order=None), None)
        allowed = {"Function", "Class", "Module"} if form.order == Order("lines") else {"Function"}
        if not self.naming.labels(named) <= allowed:
            raise Misfit(f"The index keeps no such number for `{form.symbol}`.")
        return named.but(order=form.order)

    def _asks_for_definition(self, form: Form) -> Form | None:
        """`which file has X` and `where is X implemented`, of a plain function, ask where X is."""
        languages = {each: each.value for each in form.where if isinstance(each, Has) and each.property == "language"}
        others = [each for each in form.where if each not in languages]
        only = others[0] if len(others) == 1 and not form.count and not form.symbol else None
        if not isinstance(only, Related) or not only.to.symbol or form.kind not in ("code", "module"):
            return None
        if languages:
            written_in = {language_of(group[0].path or "") for group in self.naming.meanings(only.to)}
            if not written_in <= set(languages.values()):
                return None
        if only.relation in ("defines", "contains"):
            return only.to
        if only.relation != "implements":
            return None
        found = [symbol for group in self.naming.meanings(only.to) for symbol in group]
        below = step(self._reader, found, ("OVERRIDES", "IMPLEMENTS", "INHERITS_FROM"), backwards=True)
        return only.to if found and not below and found[0].kind not in ("interface", "trait") else None

    def _own_overrides(self, form: Form) -> Form:
        """`the methods that Child overrides` are best shown as Child's own."""
        only = form.where[0] if len(form.where) == 1 else None
        is_turned = isinstance(only, Related) and only.relation in ("overridden_by", "implemented_by")
        if not isinstance(only, Related) or not is_turned or self.naming.labels(only.to) != {"Class"}:
            return form
        if only.relation == "implemented_by":
            return form.but(where=(Related("within", only.to),)) if form.kind in ("method", "function") else form
        return form.but(kind="method", where=(Related("within", only.to), Related("overrides")))

    def things(self, form: Form) -> Form:
        form = self._with_roles(form)
        kind = narrowed_kind(self.naming, form)
        relations = {each.relation for each in form.where if isinstance(each, Related)}
        conditions = []
        for condition in form.where:
            if isinstance(condition, Related) and _is_among(condition, kind, relations):
                condition = Is(condition.to)
            if isinstance(condition, Is) and not condition.form.symbol and not _can_be_both(kind, condition.form.kind):
                raise Misfit(f"No {kind} is a {condition.form.kind}.")
            if condition != IS_INTERNAL or not (
                relations & {"called_by", "imported_by", "used_by"} or kind == "module"
            ):
                conditions.append(self._condition(condition, kind, is_subclass="inherits" in relations))
        fitted = _tidied(modified(form.but(kind=kind, where=()), *conditions) or form)
        order = fitted.order and self._order(fitted.order, fitted.kind)
        return fitted.but(kind=narrowed_kind(self.naming, fitted), order=order)

    def _order(self, order: Order, kind: Kind) -> Order:
        if order.by in MEANINGS:
            order = Order(meant_relation(self.naming, Related(order.by), kind), order.ascending)
        is_lifted = kind == "module" and order.by in _DOINGS
        holders = MEANINGS[order.by].near if order.by in MEANINGS else ("Module", "Class", "Function")
        if order.by in _OF_FUNCTIONS:
            holders = ("Function",)
        if is_lifted or set(holders).isdisjoint(SORTS[kind].labels):
            raise Misfit(f"No {kind} can be ranked by `{order.by}`.")
        return order

    def _as_object(self, form: Form) -> Form:
        """`the backend` is its folder."""
        meant = form if form.symbol else self._with_roles(form)
        match meant:
            case Form("code", None, (Related("within", folder),)) if meant != form:
                return folder
        return meant

    def _with_roles(self, form: Form) -> Form:
        """The form with what each word such as `controllers` or `backend` stands for in this index."""
        if form.kind == "service" and len(resources.of_labels(self._reader, ("Service",))) < 2:
            form = form.but(kind="code").having(described_as("service"))
        for condition in form.where:
            if word := description_in(condition):
                rest = form.but(where=tuple(each for each in form.where if each != condition))
                form = rest if _is_borne_out(singular(word), rest) else self._with_role(rest, word)
        return form

    def _with_role(self, form: Form, word: str) -> Form:
        is_side = word in ("frontend", "backend")
        if (is_side or form.kind != "code") and (place := side(self._reader, word)):
            return form.having(Related("within", place))
        if is_side:
            raise Misfit(f"It is not clear which folder is the {word}. Name the folder.")
        meant = role(self._reader, word)
        if not _can_be_both(form.kind, meant.kind):
            raise Misfit(f"`{word}` is not a kind of {form.kind} that the index knows.")
        return form.but(kind=meant.kind if form.kind == "code" else form.kind).having(*meant.where)

    def _condition(self, condition: Condition, kind: Kind, is_subclass: bool = False) -> Condition:
        match condition:
            case Not(Is(form)) if form.symbol:
                return Not(self._exception(form, kind))
            case Not(Has("is_public")) if kind not in ("module", "route"):
                return condition
            case Not(inner):
                fitted = self._condition(inner, kind, is_subclass)
                return fitted.condition if isinstance(fitted, Not) else Not(fitted)
            case AllOf(parts) | AnyOf(parts):
                return type(condition)(tuple(self._condition(part, kind, is_subclass) for part in parts))
            case Is(Form("module", None) as files) if kind != "module" and files.where:
                return self._place(Related("within", files), kind)
            case Is(form):
                return self._exception(form, kind) if form.symbol else Is(self.things(form))
            case Has():
                return self._property(condition, kind)
            case Related():
                return self._related(condition, kind, is_subclass)

    def _visibility(self, condition: Has, kind: Kind) -> Condition:
        """A module is private by its name. Python's special methods are neither public nor private."""
        if kind == "module":
            hidden = Has("name", "starts_with", "_")
            return Not(hidden) if condition == IS_PUBLIC else hidden
        has_dunders = "Function" in SORTS[kind].labels and "py" in self.naming.extensions
        return AllOf((condition, Not(IS_DUNDER))) if has_dunders and condition == IS_PUBLIC else condition

    def _exception(self, form: Form, kind: Kind) -> Condition:
        """To leave out a file, or a class from a list of functions, is to leave out what is in it."""
        name = form.symbol or ""
        is_code = not form.where and name.isidentifier() and not name.isalpha()
        if is_code and SORTS[kind].labels == ("Function",) and self.naming.meanings(form.but(kind="function")):
            return Has("name", "=", name)
        labels = self.naming.labels(form, "within")
        is_place = labels <= FILES or (labels == {"Class"} and SORTS[kind].labels != ("Class",))
        if labels and is_place:
            return Related("within", self.naming.settled(form, "within"))
        if name.islower():
            self.naming.require_code(name)
        return Is(self.naming.settled(form, None, must_exist=True))

    def _property(self, condition: Has, kind: Kind) -> Condition:
        if description_in(condition):
            return Is(self.things(Form(kind, where=(condition,))))
        if condition == IS_UNUSED:
            return self._condition(Not(Related("imported_by" if kind == "module" else "used_by")), kind)
        if kind == "route":
            return self._property_of_route(condition)
        if condition in (IS_PUBLIC, IS_PRIVATE, IS_INTERNAL):
            return self._visibility(IS_PUBLIC if condition == IS_PUBLIC else IS_PRIVATE, kind)
        if condition.property == "decorators" and isinstance(condition.value, str):
            self.naming.check_decorator(condition)
        if condition.property in ("name", "return_type", "parameters") and isinstance(condition.value, str):
            self.naming.check_word(condition, kind)
        if kind in _HOLDERS and _is_of_members(condition.property, kind):
            self._stretch += UNUSUAL
            return Related("contains", Form("definition", where=(condition,)))
        name = _STORED_AS.get(condition.property, condition.property)
        if name not in ("name", "project") and not any(name in LABELS[each].properties for each in SORTS[kind].labels):
            raise Misfit(f"No {kind} has `{condition.property}`.")
        return self._in_any_case(condition) if (name, condition.test) == ("name", "contains") else condition

    def _in_any_case(self, condition: Has) -> Condition:
        """A word in lower case also stands for the other ways in which names have it."""
        word, known = str(condition.value), " ".join(names.all_names(self._reader, names.NAMED_LABELS))
        others = [each for each in dict.fromkeys((word.capitalize(), word.upper())) if word.islower() and each in known]
        return any_of(condition, *(Has("name", "contains", each) for each in others)) or condition

    def _property_of_route(self, condition: Has) -> Condition:
        """What a route lacks, its handler may have."""
        if condition.property in ("name", "path") and condition.test != "present":
            return Has("url", condition.test, condition.value)
        if condition.property == "method":
            routes = resources.of_labels(self._reader, ("Route",))
            takes_any = condition.value != "GRPC" and any(route.name.startswith("ANY ") for route in routes)
            return AnyOf((condition, Has("method", "=", "ANY"))) if takes_any else condition
        if condition.property in ("url", "is_test", "project"):
            return condition
        if condition in (IS_PUBLIC, IS_PRIVATE, IS_INTERNAL) or condition.property == "signature":
            raise Misfit("The index does not know who may use a route. Ask which routes reach the code that checks it.")
        return Related("handled_by", Form("definition", where=(self._property(condition, "definition"),)))

    def _related(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        if condition == IS_TOP_LEVEL and kind != "module":
            return condition
        condition = _as_instantiation(condition)
        if condition.relation == "defines" and condition.to == Form("function", where=(IS_TEST,)) and kind != "module":
            condition = IS_TESTED
        if condition.relation in ("within", "defined_by"):
            return self._place(condition, kind)
        condition = condition.but(relation=meant_relation(self.naming, condition, kind))
        if restated := by_way_of_code(self.naming, condition, kind):
            return self._condition(restated, kind)
        if condition.relation in ("defines", "contains"):
            return self._member(condition, kind, is_subclass)
        if condition.relation == "overrides" and condition.to.symbol:
            return self._override(condition, kind, is_subclass)
        return self._lifted(condition, kind) or self._edge(condition, kind)

    def _edge(self, condition: Related, kind: Kind) -> Condition:
        relation, far = condition.relation, self.naming.labels(condition.to)
        if relation == "implemented_by" and kind in ("method", "function") and not far:
            return self._place(condition.but(relation="within", depth=1), kind)
        if set(SORTS[kind].labels).isdisjoint(MEANINGS[relation].near):
            raise Misfit(f"The relation `{relation}` does not apply to any {kind}.")
        if relation == "overridden_by" and condition.to.symbol and far == {"Function"}:
            condition = condition.but(depth=1)
        if relation in ("implements", "implemented_by"):
            return self._implementation(condition, kind)
        return condition.but(to=self._far_end(condition))

    def _lifted(self, condition: Related, kind: Kind) -> Condition | None:
        """A file or a class calls what the code in it calls."""
        relation = condition.relation
        if kind == "module":
            is_holder = relation not in ("imports", "imported_by", "held_by")
        elif SORTS[kind].labels == ("Class",):
            is_holder = relation in (*_ACTS, "overrides", "reached_by") and condition != Related("uses")
        else:
            is_holder = kind in _HOLDERS and SORTS[kind].labels[0] not in MEANINGS[relation].near
        if not is_holder:
            return None
        if condition.times or condition.scope != "any":
            raise Misfit("That is kept for each function, and not for a whole file or class.")
        self._stretch += UNUSUAL
        return Related("contains", self.things(Form(where=(condition,))))

    def _far_end(self, condition: Related) -> Form:
        relation, to = condition.relation, condition.to
        if to == ANYTHING:
            return to
        to = self._as_object(to)
        if inside := self._inside(condition.but(to=to)):
            return inside
        if to.symbol is None:
            return self._unnamed_end(relation, to)
        if self.naming.labels(to, relation) == {"Variable"} and to.kind == "code" and to.symbol.islower():
            self.naming.require_code(to.symbol)
        routes = [group[0].name for group in self.naming.meanings(to)] if to.symbol.startswith("/") else []
        if len(routes) > 1 and len(urls := {name.partition(" ")[2] for name in routes}) == 1:
            return Form("route", where=(Has("url", "=", urls.pop()),))
        return self.naming.settled(to, relation)

    def _inside(self, condition: Related) -> Form | None:
        """Likewise, what is called by a file or class is called by the code in it."""
        relation, to, far = condition.relation, condition.to, self.naming.labels(condition.to)
        ends = set(MEANINGS[relation].far) & {"Module", "Class", "Function", "Variable"}
        if to.symbol and not far:
            far = self.naming.labels(to, "within") & FILES
        if far == {"Project"} and not MEANINGS[relation].backwards:
            raise Misfit(f"Say what in `{to.symbol}` is meant.")
        if relation in ("imports", "imported_by"):
            is_holder = bool(far) and far <= {"Service", "Project"}
        else:
            is_holder = bool(far) and far <= FILES and relation not in ("raises", "catches")
            is_holder |= far == {"Class"} and relation in (*_ACTED, "overrides", "overridden_by", "reaches")
        if not (is_holder and ends and (to.symbol or to.where)) or condition.times:
            return None
        if relation == "reaches" and self.naming.is_model(to):
            return None
        self._stretch += SLIGHT
        inner = "code" if relation in _ACTED and "Module" in ends else kind_of(ends)
        return Form(inner, where=(self._place(Related("within", to), inner),))

    def _unnamed_end(self, relation: Relation, to: Form) -> Form:
        allowed = {*MEANINGS[relation].far, "Class"} if relation == "calls" else set(MEANINGS[relation].far)
        if relation in ("imports", "imported_by") and (to.kind == "code" or to.where == (IS_TEST,)):
            to = Form("module", where=to.where)
        if to.kind == "code" and "Function" not in allowed and all(isinstance(each, Has) for each in to.where):
            to = to.but(kind="anything")
        fitted = self.things(to)
        is_vague = fitted.kind == "code" and "Function" not in allowed and not all(map(is_about_itself, fitted.where))
        if is_vague or allowed.isdisjoint(SORTS[fitted.kind].labels):
            raise Misfit(f"The relation `{relation}` does not lead to a {fitted.kind}.")
        return fitted

    def _place(self, condition: Related, kind: Kind) -> Condition:
        to = condition.to
        if condition.times or to == ANYTHING or (condition.relation == "within" and to in (Form(), Form("module"))):
            raise Misfit("The question does not say where to look.")
        to = self._as_object(to)
        if meant := belonging(self.naming, to, kind):
            return self._condition(meant, kind)
        if to.symbol and (special := self._named_place(to, kind)):
            return special
        holder = self.naming.settled(to, "within") if to.symbol else self.things(to)
        far = self.naming.labels(holder, "within")
        self._require_room(holder, far, kind)
        if kind == "module" and far == {"Module"} and condition.relation == "defined_by":
            raise Misfit("No module is defined in another.")
        is_class = SORTS[kind].labels == ("Class",)
        if far == {"Class"} and is_class:
            self._stretch += RARE
        is_member = far == {"Class"} and kind not in ("code", "anything") and not is_class
        is_direct = is_member or (condition.relation == "defined_by" and far.isdisjoint(FILES - {"Module"}))
        placed = Related("defined_by" if is_direct else "within", holder)
        if kind == "route" and far == {"Module"}:
            return AnyOf((placed, Related("handled_by", Form(where=(placed,)))))
        return placed

    def _named_place(self, place: Form, kind: Kind) -> Condition | None:
        groups = self.naming.meanings(place, "within")
        far = {group[0].label for group in groups}
        if kind in ("method", "constructor", "field") and place.kind == "code":
            is_class_name = not far and re.fullmatch(r"[A-Z]\w*", place.symbol or "")
            if is_class_name or (not far <= FILES and self.naming.meanings(place.but(kind="type"))):
                return Related("defined_by", self.naming.settled(place.but(kind="type"), "defines"))
        if far == {"Project"}:
            return Has("project", "=", groups[0][0].name)
        # A Java package has a folder under each source root.
        folders = [group[0].qualified_name for group in groups]
        packages = {re.sub(r".*/(java|kotlin)/", "", folder) for folder in folders}
        if len(folders) > 1 and len(packages) == 1 and "/" in folders[0]:
            return AnyOf(tuple(Related("within", Form(symbol=folder)) for folder in folders))
        return None

    def _require_room(self, holder: Form, far: set[str], kind: Kind) -> None:
        """Classes are seldom in a class, or methods in a function. Where none is, something else was meant."""
        is_nowhere = kind in ("external", "package", "project") or not far.isdisjoint(
            (*RESOURCES, "External", "Package")
        )
        if is_nowhere or (kind in _HOLDERS and not far <= FILES):
            raise Misfit(f"No {kind} lies there.")
        is_class = SORTS[kind].labels == ("Class",)
        if holder.symbol is None:
            if kind == "method" and far == {"Function"}:
                raise Misfit("Methods are defined in classes, and not in functions.")
        elif (far == {"Class"} and is_class) or (far == {"Function"} and (is_class or kind in ("method", "symbol"))):
            holders = [symbol for group in self.naming.meanings(holder, "within") for symbol in group]
            if not any(hop.reached.label in SORTS[kind].labels for hop in step(self._reader, holders, ("DEFINES",))):
                raise Misfit(f"No {kind} is defined inside `{holder.symbol}`.")

    def _member(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        """`defines save` is about any member of that name."""
        to = condition.to
        is_function = SORTS[kind].labels == ("Function",)
        self._require_member(condition, kind)
        if kind not in _HOLDERS and self.naming.is_only_a_decorator(to, kind):
            if not is_function and kind != "route":
                raise Misfit(f"`{to.symbol}` is a decorator. Say what is decorated with it.")
            return self._property(decorated(to.symbol or ""), kind)
        if is_subclass and to.symbol and not to.symbol.isidentifier() and self.naming.labels(to) == {"Function"}:
            return self._override(related("overrides", to), kind, is_subclass)
        if to.symbol and not to.where and to.symbol.isidentifier() and to.kind != "route":
            is_sure = to.kind != "code" or is_subclass or self.naming.meanings(to.but(kind="function"))
            if kind in ("function", "method", "code") or not is_sure:
                self.naming.require_code(to.symbol)
            to = Form("symbol" if to.kind == "code" else to.kind, where=(Has("name", "=", to.symbol),))
        fitted = (
            self.naming.settled(to, "contains" if to.kind == "route" else "defines") if to.symbol else self.things(to)
        )
        if fitted.kind == "route" and kind not in _HOLDERS:
            return self._related(condition.but(relation="handles"), kind, is_subclass)
        members = {"Class", "Function", "Variable", "Route", *(("Module",) if kind in _HOLDERS[1:] else ())}
        if members.isdisjoint(SORTS[fitted.kind].labels) or set(SORTS[kind].labels) <= {"Variable", *RESOURCES}:
            raise Misfit(f"No {kind} defines a {fitted.kind}.")
        is_direct = condition.times or (kind not in _HOLDERS and condition.relation == "defines")
        if is_direct and (kind in _HOLDERS[1:] or fitted.kind == "route"):
            raise Misfit("That cannot be compared with a number. Ask how many there are per file or folder.")
        return condition.but(relation="defines" if is_direct else "contains", to=fitted, depth=1)

    def _require_member(self, condition: Related, kind: Kind) -> None:
        to, is_function = condition.to, SORTS[kind].labels == ("Function",)
        if to in (Form(), ANYTHING):
            raise Misfit("The question does not say what to look for.")
        if to.symbol is None and condition.relation == "defines":
            if (is_function or kind == "code") and to.kind == "code":
                raise Misfit("The question does not say how its two parts are related.")
            if is_function and to.kind == "method":
                raise Misfit("No function defines a method. Put `@` before a decorator.")
        if is_function and to.symbol and self.naming.is_never_local(to):
            raise Misfit(f"No function defines `{to.symbol}`.")

    def _override(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        """`overrides save`, with no class before it, is about every method of that name."""
        to = condition.to
        is_bare = not to.where and (to.symbol or "").isidentifier() and self.naming.labels(to) != {"Class"}
        is_holder = SORTS[kind].labels in (("Class",), ("Module",))
        groups = self.naming.meanings(to.but(kind="function"))
        if groups and all(group[0].kind == "function" for group in groups):
            self._stretch += RARE
        if not is_bare or (len(groups) <= 1 and not is_subclass) or (not groups and not is_holder):
            overriding: tuple[Condition, ...] = (condition.but(to=self._far_end(condition)),)
        else:
            named = Has("name", "=", to.symbol)
            self.naming.check_word(named, "function")
            # A base outside the project leaves no edge, so then any subclass's method of that name counts.
            is_seen = step(self._reader, names.named(self._reader, to.symbol or ""), ("OVERRIDES",))
            proof = (
                Related("overrides") if is_seen else Related("defined_by", Form("type", where=(Related("inherits"),)))
            )
            overriding = (named,) if is_subclass else (named, proof)
        if is_holder:
            return Related("contains" if kind == "module" else "defines", Form("method", where=overriding))
        return AllOf(overriding) if len(overriding) > 1 else overriding[0]

    def _implementation(self, condition: Related, kind: Kind) -> Condition:
        """In Python any base can be implemented. Elsewhere only an interface can, and not by another one."""
        is_below = condition.relation == "implements"
        inheritance = condition.but(relation="inherits" if is_below else "inherited_by")
        inheritance = inheritance.but(to=self._far_end(inheritance))
        if kind in ("type", "class") and "py" not in self.naming.extensions:
            is_interface = Is(Form("interface"))
            return AllOf((inheritance, Not(is_interface) if is_below else is_interface))
        return inheritance
