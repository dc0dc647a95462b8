"""Fits a parsed form to the index: what a word means depends on what the names beside it turn out to be."""

from __future__ import annotations

from codewitness.analyses.query.form import ANYTHING, AllOf, AnyOf, Condition, Form, Has, Is, Not, Order, Related
from codewitness.analyses.query.terms import MEANINGS, SORTS, Kind, Relation
from codewitness.english import data_model
from codewitness.english.access import access_condition, fit_middleware
from codewitness.english.apply_modifiers import modified
from codewitness.english.conditions import (
    IS_EXTENSION,
    IS_LOCAL,
    IS_NESTED,
    IS_PROPERTY,
    IS_TEST,
    IS_TESTED,
    IS_TOP_LEVEL,
    TESTS,
    handled_by,
    is_about_itself,
)
from codewitness.english.costs import SLIGHT, UNUSUAL
from codewitness.english.kinds import FILE_KINDS, FILES, FOLDER_KINDS, USED, USING, is_of_label, kind_of, may_be
from codewitness.english.marks import any_spelling, by_text
from codewitness.english.naming import Misfit, Naming, Unknowable
from codewitness.english.nesting import fit_member, fit_override, fit_place
from codewitness.english.properties import fit_property, require_property
from codewitness.english.restating import by_way_of_code
from codewitness.english.roles import as_object, with_roles
from codewitness.english.senses import meant_relation, narrowed_kind
from codewitness.english.settling import as_one_method, settled
from codewitness.english.stand_ins import IS_INTERNAL, IS_UNUSED, description_in, guard_in, in_the_role

_ACTS = {name for name, each in MEANINGS.items() if "Function" in each.near and not each.backwards}
_ACTS -= {"overrides", "defines", "contains"}
"""What the code in a function does."""
_ACTED = {MEANINGS[name].inverse for name in _ACTS}
"""The same, said of what it is done to."""
_DOINGS = {*_ACTS, *_ACTED, "overrides"}
_UNTESTED = {Not(IS_TESTED), Not(Related("defines", TESTS))}
_ANY_ERROR = [in_the_role(word) for word in ("error", "exception")]
_OF_AN_INTERFACE = Related("defined_by", Form("interface"))
_OF_A_LIBRARY = Form("type", where=(Related("inherits", Form("external")),))
_IN_THE_DATABASE = Related("within", Form("table"))


class Fitting:
    """Fits one reading, or raises `Misfit`. Each liberty that it takes adds to the cost, so that plainer ones win."""

    def __init__(self, naming: Naming) -> None:
        self.naming = naming

    def things(self, form: Form) -> Form:
        form = with_roles(self.naming, data_model.with_subject(self.naming, form))
        if IS_PROPERTY in form.where and not self.naming.has_files(".py"):
            form = form.but(kind="field").without(IS_PROPERTY)
        kind = narrowed_kind(self.naming, form)
        relations = {each.relation for each in form.links()}
        is_internal_anyway = kind == "module" or not relations.isdisjoint(("called_by", "imported_by", "used_by"))
        conditions = [
            self.condition(_as_subject(each, kind, relations), kind, is_subclass="inherits" in relations)
            for each in form.where
            if not (each == IS_INTERNAL and is_internal_anyway) and (kind, each) != ("table", _IN_THE_DATABASE)
        ]
        if kind not in FOLDER_KINDS and not _UNTESTED.isdisjoint(form.where):
            # No one asks which tests have no tests.
            conditions.append(Not(IS_TEST))
        fitted = modified(form.but(kind=kind, where=()), *conditions) or form
        # What handles one route need not be said to handle any.
        fitted = fitted.without(*(Related(each.relation) for each in fitted.links() if each.to.symbol))
        order = fitted.order and self._order(fitted.order, fitted.kind)
        return fitted.but(kind=narrowed_kind(self.naming, fitted), order=order)

    def _order(self, order: Order, kind: Kind) -> Order:
        if order.by not in MEANINGS:
            require_property(order.by, kind)
            return order
        by = "used_by" if order.by == "imported_by" and kind not in (*FILE_KINDS, "code", "external") else order.by
        relation = meant_relation(self.naming, Related(by), kind)
        if (kind == "module" and relation in _DOINGS) or not may_be(kind, MEANINGS[relation].near):
            raise Misfit(f"No {kind} can be ranked by `{relation}`.")
        return Order(relation, order.ascending)

    def condition(self, condition: Condition, kind: Kind, is_subclass: bool = False) -> Condition:
        if check := guard_in(condition.condition if isinstance(condition, Not) else condition):
            return access_condition(self.naming, check, kind, holds=not isinstance(condition, Not))
        match condition:
            case Not(inner):
                is_untested = kind == "module" and condition in _UNTESTED
                return self._negation(self.condition(IS_TESTED if is_untested else inner, kind, is_subclass), kind)
            case AnyOf((Has("text"), *_) as texts):
                found = any_spelling(self.naming, texts)
                return handled_by(found) if kind == "route" else found
            case AllOf(parts) | AnyOf(parts):
                return type(condition)(tuple(self.condition(part, kind, is_subclass) for part in parts))
            case Is(form):
                return self._named_one(form, kind) if form.symbol else self._being(form, kind)
            case Has() if description_in(condition):
                return Is(self.things(Form(kind, where=(condition,))))
            case Has() if condition == IS_UNUSED:
                return self.condition(Not(Related("imported_by" if kind == "module" else "used_by")), kind)
            case Has():
                return fit_property(self.naming, condition, kind)
            case Related(relation) if relation in data_model.RELATIONS:
                return self._between_models(condition, kind)
            case Related():
                return self._related(_as_meant(condition, kind), kind, is_subclass)

    def _between_models(self, condition: Related, kind: Kind) -> Condition:
        if not may_be(kind, MEANINGS[condition.relation].near) or kind == "code":
            raise Misfit(f"Only models and tables have relations, and no {kind} does.")
        far = data_model.relation_end(self.naming, condition.to, kind)
        return condition.but(to=far if far.symbol or far == ANYTHING else self.things(far))

    def _negation(self, fitted: Condition, kind: Kind) -> Condition:
        """A method that is called through its interface is called."""
        match fitted:
            case Not(inner):
                return inner
            case Related(relation) if kind == "package" and relation in USED:
                raise Unknowable("A dependency may be used with no import. Ask which packages are imported the most.")
            case Related("overridden_by", Form("function")) if not self.naming.exists(Form(kind, where=(fitted,))):
                raise Misfit("Nothing there overrides anything.")
            case Related("called_by" | "used_by", depth=1, times=None, scope="any") if is_of_label(kind, "Function"):
                through = Related("overrides", Form("method", where=(_OF_AN_INTERFACE, fitted)), "any")
                if self.naming.exists(Form("method", where=(_OF_AN_INTERFACE,))):
                    return AllOf((Not(fitted), Not(through)))
        return Not(fitted)

    def _being(self, form: Form, kind: Kind) -> Condition:
        if form.kind == "route" and kind != "route":
            return Related("handles", self.things(form) if form.where else ANYTHING)
        if form.kind == "module" and kind != "module" and form.where:
            return fit_place(self, Related("within", form), kind)
        return Is(self.things(form))

    def _named_one(self, form: Form, kind: Kind) -> Condition:
        """To leave out a file, or a class from a list of functions, is to leave out what is in it."""
        name = form.symbol or ""
        is_code = not form.where and name.isidentifier() and not name.isalpha()
        if is_code and is_of_label(kind, "Function") and self.naming.meanings(form.but(kind="function")):
            return Has("name", "=", name)
        labels = self.naming.labels(form, "within")
        if labels and (labels <= FILES or (labels == {"Class"} and not is_of_label(kind, "Class"))):
            return Related("within", settled(self.naming, form, "within"))
        if name.islower():
            self.naming.require_code(name)
        return Is(settled(self.naming, form, None, must_exist=True))

    def _related(self, condition: Related, kind: Kind, is_subclass: bool) -> Condition:
        if condition == IS_TOP_LEVEL and kind != "module":
            return condition
        if (condition, kind) == (IS_NESTED, "function"):
            return IS_LOCAL
        if (condition, kind) == (IS_TESTED, "route"):
            # A test may call a handler with no request.
            return AnyOf((condition, Related("handled_by", Form(where=(Related("called_by", TESTS),)))))
        if (kind, condition.relation) == ("field", "used_by") and self.naming.says("need|require"):
            condition = condition.but(relation="within")
        if condition.relation in ("within", "defined_by"):
            return fit_place(self, condition, kind)
        if marked := fit_middleware(self.naming, condition, kind) or by_text(self.naming, condition, kind):
            return marked
        relation = meant_relation(self.naming, condition, kind)
        condition = condition.but(relation=relation, depth=1 if relation == "handles" else condition.depth)
        if restated := by_way_of_code(self.naming, condition, kind):
            return self.condition(restated, kind)
        if condition.relation in ("defines", "contains"):
            return fit_member(self, condition, kind, is_subclass)
        if condition.relation == "overrides" and condition.to.symbol and kind not in FOLDER_KINDS:
            return fit_override(self, condition, kind, is_subclass)
        return self._by_contents(condition, kind) or self._edge(condition, kind)

    def _by_contents(self, condition: Related, kind: Kind) -> Condition | None:
        """A file or a class calls what the code in it calls."""
        relation = condition.relation
        if kind == "module":
            is_holder = relation not in ("imports", "imported_by", "held_by")
        elif is_of_label(kind, "Class"):
            is_holder = relation in (*_ACTS, "overrides", "reached_by") and condition != Related("uses")
        else:
            is_holder = kind in FILE_KINDS and SORTS[kind].labels[0] not in MEANINGS[relation].near
        if not is_holder:
            return None
        if relation == "depends_on":
            raise Misfit(f"Dependencies are kept for the whole project, and not for each {kind}.")
        if condition.times or condition.scope != "any" or (kind in ("service", "project") and relation in _ACTED):
            raise Misfit(f"That is kept for each function, and not for a whole {kind}.")
        self.naming.cost += UNUSUAL
        if relation == "uses" and is_of_label(kind, "Class"):
            # A class imports nothing, so it uses a module by using what is in that.
            return Related("contains", Form(where=(self.condition(condition, "definition"),)))
        return Related("contains", self.things(Form(where=(condition,))))

    def _edge(self, condition: Related, kind: Kind) -> Condition:
        relation, far = condition.relation, self.naming.labels(condition.to)
        if not may_be(kind, MEANINGS[relation].near):
            raise Misfit(f"The relation `{relation}` does not apply to any {kind}.")
        if relation == "overridden_by" and condition.to.symbol and far == {"Function"}:
            condition = condition.but(depth=1)
        if relation not in ("implements", "implemented_by"):
            return condition.but(to=self.far_end(condition))
        inheritance = self._edge(condition.but(relation=relation.replace("implement", "inherit")), kind)
        if kind not in ("type", "class") or self.naming.has_files(".py"):
            return inheritance
        # In Python any base can be implemented. Elsewhere only an interface can, and not by another one.
        is_interface = Is(Form("interface"))
        return AllOf((inheritance, Not(is_interface) if relation == "implements" else is_interface))

    def far_end(self, condition: Related) -> Form:
        if condition.to == ANYTHING:
            return ANYTHING
        if condition.relation in ("raises", "catches") and condition.to in _ANY_ERROR:
            if condition.relation == "catches":
                raise Unknowable("The index holds only the handlers that name a type. Name the exception.")
            return ANYTHING
        relation, to = condition.relation, as_object(self.naming, condition.to)
        if not condition.times and (to.symbol or to.where) and self._stands_for_contents(relation, to):
            self.naming.cost += SLIGHT
            ends = set(MEANINGS[relation].far) & {"Module", "Class", "Function", "Variable"}
            inner = "code" if relation in _ACTED else kind_of(ends)
            return Form(inner, where=(fit_place(self, Related("within", to), inner),))
        return self.named_end(relation, to) if to.symbol else self._unnamed_end(relation, to)

    def _stands_for_contents(self, relation: Relation, to: Form) -> bool:
        """What is called by a file or class is called by the code in it."""
        far = self.naming.labels(to) or self.naming.labels(to, "within") & FILES
        if far in ({"Project"}, {"Service"}) and relation in USING:
            raise Misfit(f"Say what in `{to.symbol}` is meant.")
        if not far or relation in ("raises", "catches") or (FILES.isdisjoint(far) and far != {"Class"}):
            return False
        if relation in ("imports", "imported_by"):
            return far <= {"Service", "Project"} or (far == {"Folder"} and len(self.naming.symbols(to)) > 1)
        if far == {"Class"}:
            is_reached = relation == "reaches" and not self.naming.is_model(to)
            return is_reached or relation in (*_ACTED, "overrides", "overridden_by")
        return far <= FILES and not {"Class", "Function"}.isdisjoint(MEANINGS[relation].far)

    def named_end(self, relation: Relation, to: Form) -> Form:
        name = to.symbol or ""
        is_field = any(each.kind == "field" for each in self.naming.symbols(to, relation))
        if is_field and to.kind == "code" and name.islower():
            self.naming.require_code(name)
        if relation == "maps_to" and not self.naming.is_target(to, "MAPS_TO"):
            raise Unknowable(f"No class maps to `{name}`, and the index knows a table's columns only from one.")
        if relation in ("imports", "uses") and (others := self.naming.other_packages(to)):
            tests = [Has("package", "=", each) for each in (name, *others)]
            return Form("external", where=(AnyOf((Has("qualified_name", "=", name), *tests)),))
        kinds = {each.kind for each in self.naming.symbols(to)}
        if relation in ("calls", *_ACTED) and kinds == {"function", "alias"}:
            to = to.but(kind="function")
        if relation == "uses" and kinds == {"class"}:
            # A call of an extension method does not name its class.
            extensions = Form("method", where=(Related("defined_by", to), IS_EXTENSION))
            if self.naming.exists(extensions):
                return Form("definition", where=(AnyOf((Is(settled(self.naming, to, relation)), Is(extensions))),))
        if relation in ("calls", "uses", "reaches") and (family := as_one_method(self.naming, to)):
            return family
        return self.naming.routes_at(to) or settled(self.naming, to, relation)

    def _unnamed_end(self, relation: Relation, to: Form) -> Form:
        allowed = {*MEANINGS[relation].far, "Class"} if relation == "calls" else set(MEANINGS[relation].far)
        if relation in ("imports", "imported_by") and (to.kind == "code" or to.where == (IS_TEST,)):
            to = Form("module", where=to.where)
        if to == TESTS and self.naming.has_unnamed_tests():
            to = to.but(kind="code")
        if to.kind == "code" and "Function" not in allowed and all(isinstance(each, Has) for each in to.where):
            to = to.but(kind="anything")
        if (relation, to) == ("inherits", Form("interface")) and self.naming.exists(_OF_A_LIBRARY):
            raise Unknowable("The index does not know which of a library's types are interfaces. Name the interface.")
        fitted = self.things(to)
        is_vague = fitted.kind == "code" and "Function" not in allowed and not all(map(is_about_itself, fitted.where))
        if is_vague or not may_be(fitted.kind, allowed):
            raise Misfit(f"The relation `{relation}` does not lead to a {fitted.kind}.")
        return fitted


def _as_subject(condition: Condition, kind: Kind, relations: set[Relation]) -> Condition:
    """`the calls in async functions` are made by those functions, and not by others nested in them."""
    is_acting = kind == "code" or (is_of_label(kind, "Function") and not relations.isdisjoint(_DOINGS))
    match condition:
        case Related("within", Form(inner, None) as place, times=None) if is_acting and is_of_label(inner, "Function"):
            return Is(place)
        case Is(Form(other, None)) if "code" not in (kind, other) and (kind, other) != ("function", "route"):
            if not may_be(kind, SORTS[other].labels):
                raise Misfit(f"No {kind} is a {other}.")
    return condition


def _as_meant(condition: Related, kind: Kind) -> Related:
    """To call a constructor is to instantiate its class, and only a file has tests inside it."""
    match condition:
        case Related("calls", Form("constructor", None, (Related("within", owner),))) if owner.symbol:
            return condition.but(relation="instantiates", to=owner)
        case Related("calls", Form("constructor", str(name), ())):
            return condition.but(relation="instantiates", to=Form(symbol=name))
        case Related("defines", to, times=None) if to == TESTS and kind != "module":
            if kind in ("code", "anything"):
                raise Misfit("It is not clear whether tests are to be left out, or what has none.")
            return IS_TESTED
    return condition
