"""Says a logical form in English. What it says can be asked as a question, and means the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from codewitness.analyses.query.form import (
    AllOf,
    AnyOf,
    Comparison,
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
from codewitness.analyses.query.terms import MEANINGS, REACHING
from codewitness.analyses.symbols import counted, plural
from codewitness.graph.vocabulary import LABELS

_NOUNS: dict[Kind, str] = {
    **{name.lower(): label.nouns[0] for name, label in LABELS.items() if not label.kinds},
    "anything": "thing",
    "code": "place",
    "alias": "type alias",
}
DEEP_BY_DEFAULT: tuple[Relation, ...] = (
    "inherits",
    "inherited_by",
    "implements",
    "implemented_by",
    "overrides",
    "overridden_by",
)

_COMPARISONS: dict[str, str] = {"=": "exactly", ">": "more than", ">=": "at least", "<": "fewer than", "<=": "at most"}
_TEXT_TESTS = {"=": "equal to", "starts_with": "starting with", "ends_with": "ending with", "contains": "containing"}
_PRESENT = {
    "is_test": "be test code",
    "is_component": "be a component",
    "is_record": "be a record",
    "is_join": "be a join table",
    "is_react_hook": "be a React hook",
    "decorators": "have a decorator",
    "parameters": "have parameters",
}
_COUNTED: dict[str, str] = {
    "lines": "lines",
    "complexity": "complexity",
    "parameter_count": "parameters",
    "calls": "callees",
    "called_by": "callers",
    "instantiated_by": "instantiations",
    "used_by": "users",
    "imports": "imports",
    "imported_by": "importers",
    "inherits": "base classes",
    "inherited_by": "subclasses",
    "overridden_by": "overrides",
    "defines": "methods",
}


class Wording:
    def __init__(self, titles: Mapping[str, str] | None = None) -> None:
        """`titles` gives the full spelling to use for each name."""
        self._titles = titles or {}

    def question(self, form: Form) -> str:
        if form.symbol and form.order and not form.where:
            number = "" if form.order.by == "complexity" else "number of "
            return f"The {number}{_COUNTED.get(form.order.by, form.order.by)} of {self.things(form)}."
        if form.symbol and not form.where:
            return f"Where is {self.things(form)} defined?"
        if form.symbol:
            return f"Is it true that {self.claim(form)}?"
        if form.per:
            return self._grouped(form, form.per)
        if form.count:
            return f"The number of {'sites in ' if form.count == 'sites' else ''}{self.things(form)}."
        is_one = form.limit == 1
        number = f"{form.limit} " if form.limit and not is_one else ""
        if form.order:
            ranked = f"The {number}{self.things(form.but(where=()), is_one)} {_ordered(form.order, is_one)}"
            return f"{ranked} that {self._all(form.where, is_one)}." if form.where else f"{ranked}."
        text = f"the first {form.limit} {self.things(form, is_one)}" if form.limit else self.things(form)
        return text[0].upper() + text[1:] + "."

    def _grouped(self, form: Form, per: str) -> str:
        if form.count:
            first = f", for the {counted(form.limit, per)} with the most" if form.limit else ""
            return f"The number of {'lines in ' if form.count == 'lines' else ''}{self.things(form)} per {per}{first}."
        ranked = self.question(form.but(per=None))
        return f"For each {per}, {ranked[0].lower()}{ranked[1:]}"

    def claim(self, form: Form) -> str:
        """That a named thing meets its conditions."""
        return f"{self.things(form.but(where=()))} {self._all(form.where, is_one=True)}"

    def things(self, form: Form, is_one: bool = False) -> str:
        """A noun phrase, plural unless `is_one`."""
        if form.symbol:
            noun, is_one = f"`{self._titles.get(form.symbol, form.symbol)}`", True
        else:
            noun = _NOUNS.get(form.kind, form.kind)
            if _is_of_own_imports(form):
                noun = "project module"
            noun = noun if is_one else plural(noun)
        return f"{noun} that {self._all(form.where, is_one)}" if form.where else noun

    def _all(self, conditions: Sequence[Condition], is_one: bool) -> str:
        match conditions:
            case [Related(to=Form(symbol=str())) as one, Related(to=Form(symbol=str()) as to) as other, *rest]:
                if one.but(to=to) == other and not (one.times or _reach(one)) and one.scope == "any":
                    verb = _conjugated(MEANINGS[one.relation].verb, is_one, holds=True)
                    both = f"{verb} both {self._object(one.to, False)} and {self._object(to, False)}"
                    return f"{both} and {self._all(rest, is_one)}" if rest else both
        first, *others = conditions
        return self._condition(first, is_one) + (f" and {self._all(others, is_one)}" if others else "")

    def _condition(self, condition: Condition, is_one: bool, holds: bool = True) -> str:
        match condition:
            case Not(inner):
                return self._condition(inner, is_one, not holds)
            case AllOf(inner) | AnyOf(inner):
                joint = " and " if isinstance(condition, AllOf) == holds else " or "
                return "(" + joint.join(self._condition(each, is_one, holds) for each in inner) + ")"
            case Is(form):
                return _conjugated(f"be {self._object(form, is_one)}", is_one, holds)
            case Has():
                return _conjugated(_has(condition), is_one, holds)
            case Related():
                return _conjugated(self._related(condition, is_one), is_one, holds)

    def _related(self, condition: Related, is_one: bool) -> str:
        if condition == Related("defined_by", Form("module")):
            return "be top-level"
        if condition == Related("defined_by", Form("definition")):
            return "be nested"
        meaning = MEANINGS[condition.relation]
        verb = meaning.verb
        if condition == Related(condition.relation, scope="mutual") and not is_one:
            return f"{verb} each other"
        if condition.scope == "mutual":
            verb += " and " + _conjugated(MEANINGS[meaning.inverse].verb, is_one, holds=True)
        return f"{verb} {self._target(condition, is_one)}{_reach(condition)}"

    def _target(self, condition: Related, is_one: bool) -> str:
        if condition.scope == "itself":
            return "itself" if is_one else "themselves"
        if condition.scope == "every":
            return f"all {self._object(condition.to, False)}"
        if condition.times:
            return f"{_amount(condition.times.test, condition.times.value)} {self._object(condition.to, False)}"
        if condition.scope == "mutual" and not condition.to.symbol:
            return f"the same {self._object(condition.to, False)}"
        return "anything" if condition.to == Form("anything") else self._object(condition.to, False)

    def _object(self, form: Form, is_one: bool) -> str:
        match form:
            case Form(symbol=None, where=(Has("name", "=", name),)):
                return f"{self._object(form.but(where=()), True)} named `{name}`"
        text = self.things(form, is_one)
        if is_one and not form.symbol:
            text = f"{'an' if text[0] in 'aeiou' else 'a'} {text}"
        return f"({text})" if form.where else text


def _is_of_own_imports(form: Form) -> bool:
    """Unless they are called the project's, the modules that a file imports take in those of libraries."""
    match form:
        case Form("module", None, (Related("imported_by", Form(symbol=str()), 1),), per=None):
            return True
    return False


def _reach(condition: Related) -> str:
    if condition.depth == 1:
        return " directly" if condition.relation in DEEP_BY_DEFAULT else ""
    if condition.depth == "any":
        return "" if condition.relation in REACHING else " at any depth"
    return f" within {condition.depth} steps"


def _amount(test: Comparison | str, value: object) -> str:
    return f"{_COMPARISONS[test]} {value}"


def _has(condition: Has) -> str:
    name, test, value = condition.property, condition.test, condition.value
    if test == "present":
        usual = name.replace("is_", "be ") if name.startswith("is_") else f"have a {name.replace('_', ' ')}"
        return _PRESENT.get(name, usual)
    match name:
        case "decorators":
            return f"be decorated with `{value}`"
        case "text":
            return f"contain the text `{value}`"
        case "parameters" | "columns":
            return f"have a {name.removesuffix('s')} named `{value}`"
        case "parameter_types":
            return f"have a parameter of type `{value}`"
        case "complexity":
            return f"have a complexity of {_amount(test, value)}"
        case "lines" | "parameter_count":
            return f"have {_amount(test, value)} {_COUNTED[name]}"
        case "name" if test == "=":
            return f"be named `{value}`"
        case "language" if test == "=":
            return f"be written in {value}"
        case "project" if test == "=":
            return f"be in the project `{value}`"
        case _ if isinstance(value, int):
            return f"have a {name.replace('_', ' ')} of {_amount(test, value)}"
    return f"have {'an' if name[0] in 'aeio' else 'a'} {name.replace('_', ' ')} {_TEXT_TESTS[test]} `{value}`"


def _ordered(order: Order, is_one: bool) -> str:
    least, most = ("lowest", "highest") if order.by == "complexity" else ("fewest", "most")
    extreme = least if order.ascending else most
    if order.by in _COUNTED:
        return f"with the {extreme} {_COUNTED[order.by]}"
    return f"that {_conjugated(MEANINGS[order.by].verb, is_one, holds=True)} the {extreme} things"


def _conjugated(phrase: str, is_one: bool, holds: bool) -> str:
    verb, _, rest = phrase.partition(" ")
    if verb == "be":
        return f"{'is' if is_one else 'are'} {'' if holds else 'not '}{rest}"
    if not holds:
        return f"{'does' if is_one else 'do'} not {phrase}"
    return third_person(phrase) if is_one else phrase


def third_person(phrase: str) -> str:
    """`write to` becomes `writes to`."""
    verb, space, rest = phrase.partition(" ")
    return ("has" if verb == "have" else plural(verb)) + space + rest
