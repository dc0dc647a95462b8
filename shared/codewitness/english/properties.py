"""Fits a test of a property to the kind of thing that it is said of."""

from __future__ import annotations

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.query.form import SORTS, AllOf, AnyOf, Condition, Form, Has, Kind, Not, Related, Test
from codewitness.english.access import access_condition
from codewitness.english.combining import any_of
from codewitness.english.conditions import IS_DUNDER, IS_PRIVATE, IS_PROTECTED, IS_PUBLIC, IS_UNDERSCORED, handled_by
from codewitness.english.costs import UNUSUAL
from codewitness.english.kinds import FILE_KINDS
from codewitness.english.marks import decorator_by_text, returning_value
from codewitness.english.naming import Misfit, Naming, Unknowable
from codewitness.english.settling import check_value
from codewitness.english.stand_ins import IS_INTERNAL
from codewitness.graph.vocabulary import LABELS

_VISIBILITIES = (IS_PUBLIC, IS_PRIVATE, IS_INTERNAL)
_STORED_AS = {
    **dict.fromkeys(("parameter_count", "parameter_types"), "parameters"),
    **dict.fromkeys(("is_static", "is_abstract", "is_record"), "decorators"),
    "text": "end_line",
}
_OF_ALL = ("name", "project", "is_dunder", "is_component", "is_react_hook")
_URL_PARAMETERS = ("/:{}", "{{{}}}", "<{}>", ":{}>", "[{}]")
_SHAPES: dict[Test, tuple[str, ...]] = {
    "=": ("*{}", "{}?", "Promise<{}>", "Task<{}>", "Optional<{}>", "Optional[{}]"),
    "starts_with": ("{}<", "{}[", "{} |", "({},", "(*{},"),
    "ends_with": (" {})",),
}


def fit_property(naming: Naming, test: Has, kind: Kind) -> Condition:
    if kind == "route":
        return _of_route(naming, test)
    if test == IS_PROTECTED and naming.exists(Form("route")) and not naming.exists(Form("function", where=(test,))):
        return access_condition(naming, "login", kind)
    if test in _VISIBILITIES:
        return _visibility(naming, test == IS_PUBLIC, kind)
    if test.property == "parameters" and str(test.value)[0].isupper():
        is_name = naming.exists(Form("function", where=(test,)))
        test = test if is_name or not test.value else Has("parameter_types", "contains", test.value)
    if test.property == "decorators" and test.value and (text := decorator_by_text(naming, str(test.value), kind)):
        return text
    if (test.property, test.test) == ("return_type", "=") and (returning := returning_value(naming, str(test.value))):
        return returning
    check_value(naming, test, kind)
    is_of_members = test.property in ("decorators", "is_async") or (test.property == "language" and kind != "module")
    if kind in FILE_KINDS and is_of_members:
        naming.cost += UNUSUAL
        return Related("contains", Form("definition", where=(test,)))
    require_property(test.property, kind)
    if (test.property, test.test) == ("return_type", "="):
        return _in_any_shape(naming, test)
    return _in_any_case(naming, test) if (test.property, test.test) == ("name", "contains") else test


def require_property(name: str, kind: Kind) -> None:
    stored = _STORED_AS.get(name, name)
    if stored not in _OF_ALL and not any(stored in LABELS[label].properties for label in SORTS[kind].labels):
        raise Misfit(f"No {kind} has `{name}`.")


def _visibility(naming: Naming, is_public: bool, kind: Kind) -> Condition:
    """A module is private by its name. Python's special methods are neither public nor private."""
    if kind == "module":
        return Not(IS_UNDERSCORED) if is_public else IS_UNDERSCORED
    require_property("is_public", kind)
    if not is_public:
        return IS_PRIVATE
    has_dunders = "Function" in SORTS[kind].labels and naming.has_files(".py")
    return AllOf((IS_PUBLIC, Not(IS_DUNDER))) if has_dunders else IS_PUBLIC


def _in_any_case(naming: Naming, test: Has) -> Condition:
    """A word in lower case also stands for the other ways in which names have it."""
    word, known = str(test.value), " ".join(names.all_names(naming.reader, names.NAMED_LABELS))
    others = [each for each in (word.capitalize(), word.upper()) if word.islower() and each in known]
    return any_of(test, *(Has("name", "contains", each) for each in others)) or test


def _in_any_shape(naming: Naming, test: Has) -> Condition:
    """A type is also returned with arguments, as an optional or a promise, or as one of Go's results."""
    shapes = [Has("return_type", how, each.format(test.value)) for how, shapes in _SHAPES.items() for each in shapes]
    return any_of(test, *(each for each in shapes if naming.exists(Form("function", where=(each,))))) or test


def _of_route(naming: Naming, test: Has) -> Condition:
    """What a route lacks, its handler may have. A URL is often given without the prefix that it is mounted at."""
    if test in _VISIBILITIES or test.property == "signature":
        return access_condition(naming, "login", "route", holds=test != IS_PUBLIC)
    if test.property in ("name", "path", "url") and test.value:
        url = Has("url", test.test, test.value)
        is_mounted = test.test == "starts_with" and not naming.exists(Form("route", where=(url,)))
        return Has("url", "contains", test.value) if is_mounted else url
    if test.property == "method" and test.value != "GRPC":
        takes_any = any(route.name.startswith("ANY ") for route in resources.of_labels(naming.reader, ("Route",)))
        return AnyOf((test, Has("method", "=", "ANY"))) if takes_any else test
    if test.property in ("method", "url", "is_test", "project"):
        return test
    if test.property in ("return_type", "text"):
        raise Unknowable("The index does not know what a route responds with. Ask which routes use the type.")
    if test.property == "parameters" and test.value:
        in_url = [Has("url", "contains", each.format(test.value)) for each in _URL_PARAMETERS]
        of_handler = handled_by(test)
        return any_of(of_handler, *(each for each in in_url if naming.exists(Form("route", where=(each,))))) or test
    fitted = fit_property(naming, test, "definition")
    if test.property == "decorators" and naming.exists(controllers := Form("class", where=(fitted,))):
        # What decorates a controller holds for each of its routes.
        fitted = AnyOf((fitted, Related("defined_by", controllers)))
    return handled_by(fitted)
