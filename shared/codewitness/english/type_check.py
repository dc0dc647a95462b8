"""Fits a parsed form to the index: what a word means depends on what the names beside it turn out to be."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names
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
    Related,
    Relation,
)
from codewitness.analyses.walking import step
from codewitness.english.apply_modifiers import modified
from codewitness.english.costs import RARE, SLIGHT, UNUSUAL
from codewitness.english.lexicon import IS_DUNDER, IS_PRIVATE, IS_PUBLIC, decorated, language_of
from codewitness.english.meanings import IS_INTERNAL, IS_TEST, IS_TOP_LEVEL, description_in, related
from codewitness.english.naming import Misfit, Naming
from codewitness.english.senses import FILES, is_about_itself, is_borne_out, kind_of, meant_relation, narrowed_kind

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_ACTS: tuple[Relation, ...] = ("calls", "instantiates", "uses", "references")
_ACTED: tuple[Relation, ...] = ("called_by", "instantiated_by", "used_by", "referenced_by")
_DOINGS: tuple[Relation, ...] = (*_ACTS, *_ACTED, "overrides")
_OF_FUNCTIONS = ("is_async", "is_static", "is_abstract", "complexity", "parameters", "parameter_count", "return_type")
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
        if defined := form if form.symbol else self._asks_for_definition(form):
            if self.naming.labels(defined) & {"Folder", "External"}:
                raise Misfit(f"`{defined.symbol}` has no definition in the project.")
            if defined.where and self.naming.labels(defined) == {"Variable"}:
                self.naming.require_code(defined.symbol or "")
            self.naming.require_sought(defined)
            return self.naming.settled(defined, None)
        if any(isinstance(each, Is) and each.form.symbol for each in form.where):
            raise Misfit("The question does not say what to look for.")
        fitted = self._things(self._own_overrides(form))
        if fitted.kind == "code" and not fitted.where:
            raise Misfit("The question does not say what to look for.")
        if fitted.kind == "code" and all(is_about_itself(each) for each in fitted.where):
            fitted = fitted.but(kind="definition")
        if fitted.kind == "function" and IS_TEST in form.where and all(map(is_about_itself, fitted.where)):
            fitted = fitted.having(_IS_A_TEST)
        return fitted

    def claim(self, subject: Form, conditions: tuple[Condition, ...]) -> Form:
        named = self.naming.settled(subject, None)
        kind = kind_of(self.naming.labels(named))
        fitted = modified(Form(), *(self._condition(each, kind) for each in conditions)) or Form()
        return named.but(where=fitted.where if fitted.kind == "code" else (Is(fitted),))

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

    def _things(self, form: Form) -> Form:
        kind = narrowed_kind(self.naming, form)
        relations = {each.relation for each in form.where if isinstance(each, Related)}
        conditions = []
        for condition in form.where:
            if is_borne_out(condition, form):
                continue
            if isinstance(condition, Related) and _is_among(condition, kind, relations):
                condition = Is(condition.to)
            if isinstance(condition, Is) and not condition.form.symbol and not _can_be_both(kind, condition.form.kind):
                raise Misfit(f"No {kind} is a {condition.form.kind}.")
            if condition == IS_INTERNAL:
                if relations & {"called_by", "imported_by", "used_by"} or kind == "module":
                    continue
                condition = IS_PRIVATE
            conditions.append(self._condition(condition, kind, is_subclass="inherits" in relations))
        fitted = modified(form.but(kind=kind, where=()), *conditions) or form
        return fitted.but(kind=narrowed_kind(self.naming, fitted))

    def _condition(self, condition: Condition, kind: Kind, is_subclass: bool = False) -> Condition:
        match condition:
            case Not(Is(form)) if form.symbol:
                return Not(self._exception(form, kind))
            case Not(Has("is_public")) if kind != "module":
                return condition
            case Has() if condition in (IS_PUBLIC, IS_PRIVATE):
                return self._visibility(condition, kind)
            case Not(inner):
                fitted = self._condition(inner, kind, is_subclass)
                return fitted.condition if isinstance(fitted, Not) else Not(fitted)
            case AllOf(parts) | AnyOf(parts):
                return type(condition)(tuple(self._condition(part, kind, is_subclass) for part in parts))
            case Is(Form("module", None) as files) if kind != "module" and files.where:
                return self._place(Related("within", files), kind)
            case Is(form):
                return self._exception(form, kind) if form.symbol else Is(self._things(form))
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
        if word := description_in(condition):
            raise Misfit(f"`{word}` is not a kind of thing that the index knows.")
        if condition == IS_INTERNAL:
            return IS_PRIVATE
        if condition.property == "decorators" and isinstance(condition.value, str):
            self.naming.check_decorator(condition)
        if condition.property in ("name", "return_type", "parameters") and isinstance(condition.value, str):
            self.naming.check_word(condition, kind)
        if kind == "module" and condition.property in ("decorators", "is_async"):
            self._stretch += UNUSUAL
            return Related("contains", Form("definition", where=(condition,)))
        if condition.property in _OF_FUNCTIONS and "Function" not in SORTS[kind].labels:
            raise Misfit(f"Only functions have `{condition.property}`.")
        return condition

    def _related(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        if condition == IS_TOP_LEVEL and kind != "module":
            return condition
        match condition:
            case Related("calls", Form("constructor", None, (Related("within", owner),))) if owner.symbol:
                condition = condition.but(relation="instantiates", to=owner)
            case Related("calls", Form("constructor", str(name), ())):
                condition = condition.but(relation="instantiates", to=Form(symbol=name))
        relation = meant_relation(self.naming, condition, kind)
        condition = condition.but(relation=relation)
        near = set(SORTS[kind].labels)
        if relation in ("within", "defined_by"):
            return self._place(condition, kind)
        if relation in ("defines", "contains"):
            return self._member(condition, kind, is_subclass)
        if relation == "overrides" and condition.to.symbol:
            groups = self.naming.meanings(condition.to)
            if groups and all(group[0].kind == "function" for group in groups):
                self._stretch += RARE
            return self._override(condition, kind, is_subclass)
        if relation == "implemented_by" and kind in ("method", "function") and not self.naming.labels(condition.to):
            return self._place(condition.but(relation="within", depth=1), kind)
        if holder := self._lifted(condition, near):
            return holder
        if not near & set(MEANINGS[relation].near):
            raise Misfit(f"The relation `{relation}` does not apply to any {kind}.")
        if relation == "overridden_by" and condition.to.symbol and self.naming.labels(condition.to) == {"Function"}:
            condition = condition.but(depth=1)
        if relation in ("implements", "implemented_by"):
            return self._implementation(condition, kind)
        return condition.but(to=self._far_end(condition))

    def _lifted(self, condition: Related, near: set[str]) -> Condition | None:
        """A file or a class calls what the code in it calls."""
        relation = condition.relation
        is_holder = near == {"Module"} and relation not in ("imports", "imported_by")
        is_holder |= near == {"Class"} and relation in (*_ACTS, "overrides")
        if not is_holder or (near == {"Class"} and relation == "uses" and condition.to == ANYTHING):
            return None
        if condition.times:
            raise Misfit("Such a count is kept for each function, and not for a whole file or class.")
        self._stretch += UNUSUAL
        return Related("contains", self._things(Form(where=(condition,))))

    def _far_end(self, condition: Related) -> Form:
        """Likewise, what is called by a file or class is called by the code in it."""
        relation, to = condition.relation, condition.to
        if to == ANYTHING:
            return to
        far = self.naming.labels(to)
        is_holder = bool(far) and far <= FILES and relation not in ("imports", "imported_by")
        is_holder |= far == {"Class"} and relation in (*_ACTED, "overrides", "overridden_by")
        is_particular = to.symbol or to.where not in ((), (IS_TEST,))
        if is_holder and is_particular and not condition.times:
            self._stretch += SLIGHT
            inner = "code" if relation in _ACTED else kind_of(set(MEANINGS[relation].far) - {"External", "EnvVar"})
            return Form(inner, where=(self._place(Related("within", to), inner),))
        if to.symbol and self.naming.labels(to, relation) == {"Variable"} and to.kind == "code" and to.symbol.islower():
            self.naming.require_code(to.symbol)
        if to.symbol:
            return self.naming.settled(to, relation)
        if relation in ("imports", "imported_by") and to.kind in ("code", "function"):
            to = Form("module", where=to.where) if to.kind == "code" or to.where == (IS_TEST,) else to
        fitted = self._things(to)
        allowed = {*MEANINGS[relation].far, *(("Class",) if relation == "calls" else ())}
        is_vague = fitted.kind == "code" and "Function" not in allowed and not all(map(is_about_itself, fitted.where))
        if is_vague or not allowed & set(SORTS[fitted.kind].labels):
            raise Misfit(f"The relation `{relation}` does not lead to a {fitted.kind}.")
        return fitted

    def _place(self, condition: Related, kind: Kind) -> Condition:
        to = condition.to
        if condition.times or to == ANYTHING or (condition.relation == "within" and to in (Form(), Form("module"))):
            raise Misfit("The question does not say where to look.")
        if kind in ("method", "constructor", "field") and to.kind == "code" and to.symbol:
            far = self.naming.labels(to, "within")
            is_class_name = not far and re.fullmatch(r"[A-Z]\w*", to.symbol)
            if is_class_name or (not far <= FILES and self.naming.meanings(to.but(kind="type"))):
                return Related("defined_by", self.naming.settled(to.but(kind="type"), "defines"))
        folders = [group[0].qualified_name for group in self.naming.meanings(to, "within")] if to.symbol else []
        if (
            len(folders) > 1
            and len({re.sub(r".*/(java|kotlin)/", "", folder) for folder in folders}) == 1
            and "/" in folders[0]
        ):
            # A Java package has a folder under each source root.
            return AnyOf(tuple(Related("within", Form(symbol=folder)) for folder in folders))
        holder = self.naming.settled(to, "within") if to.symbol else self._things(to)
        far = self.naming.labels(holder, "within")
        if kind == "external" or far == {"External"} or (kind == "module" and far and not far <= FILES):
            raise Misfit(f"No {kind} lies there.")
        if kind == "module" and far == {"Module"} and condition.relation == "defined_by":
            raise Misfit("No module is defined in another.")
        if kind == "method" and far == {"Function"} and not to.symbol:
            raise Misfit("Methods are defined in classes, and not in functions.")
        if to.symbol and self._is_empty_place(holder, far, kind):
            raise Misfit(f"No {kind} is defined inside `{to.symbol}`.")
        if far == {"Class"} and SORTS[kind].labels == ("Class",):
            self._stretch += RARE
        is_member = far == {"Class"} and kind != "code" and SORTS[kind].labels != ("Class",)
        is_direct = is_member or (condition.relation == "defined_by" and "Folder" not in far)
        return Related("defined_by" if is_direct else "within", holder)

    def _is_empty_place(self, holder: Form, far: set[str], kind: Kind) -> bool:
        """Classes are seldom in a class, or methods in a function. Where none is, something else was meant."""
        is_class = SORTS[kind].labels == ("Class",)
        if not (
            (far == {"Class"} and is_class) or (far == {"Function"} and (is_class or kind in ("method", "symbol")))
        ):
            return False
        holders = [symbol for group in self.naming.meanings(holder, "within") for symbol in group]
        return not any(hop.reached.label in SORTS[kind].labels for hop in step(self._reader, holders, ("DEFINES",)))

    def _member(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        """`defines save` is about any member of that name."""
        to = condition.to
        if to in (Form(), ANYTHING):
            raise Misfit("The question does not say what to look for.")
        if to.where == (IS_TEST,) and kind != "module":
            raise Misfit("To find the tests of something, ask which tests reach it.")
        is_function = SORTS[kind].labels == ("Function",)
        if (is_function or kind == "code") and to.kind == "code" and not to.symbol and condition.relation == "defines":
            raise Misfit("The question does not say how its two parts are related.")
        if is_function and to.kind == "method" and not to.symbol and condition.relation == "defines":
            raise Misfit("No function defines a method. Put `@` before a decorator.")
        if is_function and to.symbol and self.naming.is_never_local(to):
            raise Misfit(f"No function defines `{to.symbol}`.")
        if kind != "module" and self.naming.is_only_a_decorator(to, kind):
            if not is_function:
                raise Misfit(f"`{to.symbol}` is a decorator. Say what is decorated with it.")
            return decorated(to.symbol or "")
        is_base_method = to.symbol and not to.symbol.isidentifier() and self.naming.labels(to) == {"Function"}
        if is_base_method and is_subclass:
            return self._override(related("overrides", to), kind, is_subclass)
        if to.symbol and not to.where and to.symbol.isidentifier():
            is_sure = to.kind != "code" or is_subclass or self.naming.meanings(to.but(kind="function"))
            if kind in ("function", "method", "code") or not is_sure:
                self.naming.require_code(to.symbol)
            to = Form("symbol" if to.kind == "code" else to.kind, where=(Has("name", "=", to.symbol),))
        fitted = self.naming.settled(to, "defines") if to.symbol else self._things(to)
        if not {"Class", "Function", "Variable"} & set(SORTS[fitted.kind].labels) or kind == "variable":
            raise Misfit(f"No {kind} defines a {fitted.kind}.")
        is_direct = condition.times or (kind != "module" and condition.relation == "defines")
        return condition.but(relation="defines" if is_direct else "contains", to=fitted, depth=1)

    def _override(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        """`overrides save`, with no class before it, is about every method of that name."""
        to = condition.to
        is_bare = not to.where and (to.symbol or "").isidentifier() and self.naming.labels(to) != {"Class"}
        is_holder = SORTS[kind].labels in (("Class",), ("Module",))
        groups = self.naming.meanings(to.but(kind="function"))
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
