"""Reads who may use a route from the names of its middleware. Each reading states the names that it went by."""

from __future__ import annotations

import re
from collections.abc import Iterable

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Form, Has, Kind, Not, Related
from codewitness.analyses.symbols import Symbol
from codewitness.english.combining import all_of, any_of
from codewitness.english.conditions import handled_by
from codewitness.english.naming import Misfit, Naming, Unknowable
from codewitness.english.settling import settled
from codewitness.english.web import bearer
from codewitness.graph.links.directory import words

_BY_NAMES = "Middleware was judged by its name. A route may also be guarded by its handler or by other means."

# The patterns are not compiled, since most questions need none.
# These match the words of a name, in lower case and with spaces between.
_NEEDS_LOGIN = (
    r"(requires?|ensure|check|verify|must|needs?|is|with|assert)( \w+)? (auth\w*|login|logged|signed|sign in|jwt)\b.*"
    r"|(requires?|ensure|authenticate|verify|check)( access| api)? (user|token|session|key)( \w+)?"
    r"|(\w+ )*(login|auth\w*|jwt|token|key) (required|guard|only)( \w+)?"
    r"|(basic |user |api |jwt |key |token |fully )?(auth|authenticat(ed?|or)|authorized?|protect|jwt|expressjwt)"
    r"( (middleware|handler|request|user|jwt|token|with config))?"
    r"|(get )?(current|authenticated) (\w+ )?user\b.*|((middleware|auth) )?protected"
)
_RIGHTS = r"(admin\w*|superuser|staff|roles?|permissions?|authority|owner)"
_NEEDS_RIGHTS = (
    rf"(is|has|requires?|ensure|check|verify|must|needs?|assert|only|authorize|with|get|current) .*\b{_RIGHTS}\b.*"
    rf"|.*\b{_RIGHTS} (.* )?(required|only|guard|middleware|mixin|allowed|check|auth|view)|{_RIGHTS}|.* permissions?"
    r"|can|pre authorize|secured|user passes test.*"
)
_ONLY_LOOKS = r"\b(optional|loose|maybe|no|not|non|guest|skip|without|load|set|if|limit\w*|throttl\w*|repository)\b"
_MAY_GUARD = r"\b(auth|jwt|guard|access|authoriz\w+)\b"
_LIFTS_LOGIN = (
    r"allow (anonymous|unauthenticated access)|(is )?public( \w+)?|(skip|no) (jwt )?auth|login (not required|exempt)"
)
_CHECKS_IN_HANDLER = "(?i)_?(require|ensure|assert|must)"
_LETS_ANYONE_READ = ".*read only"
_TRAITS = {
    "csrf exempt": r"csrf exempt|(ignore|disable) antiforgery|(skip|without).* (csrf|forgery|authenticity)",
    "rate limit": r"^(?!skip|disable|without).*(rate ?limit|limiter|throttl)",
}
_ADMINS = r"admins?|administrators?|super ?users?|staff"

# These match the text as it is written.
_IS_OPTIONAL = r"\(false\)|(?i:required|auto_error)=false|(?i:optional|public)=true|permitAll|isAnonymous"
_SIGNS_IN = r"(?i:(passport\.authenticate|AuthGuard)\('(?!.*(jwt|bearer|basic|token|key)))"
_EXEMPTS_SOME = r"(?i:(jwt|auth).*(skipper=|\.unless\())|^get_permissions$"
_ALTERNATIVES = r" or |\|\||, ?(?!\w+=)"
_LOGIN_URL = r"(POST|ANY) .*/(log_?in|sign[-_]?in)/?\??$"
_NOT_JUDGED: tuple[Condition, ...] = (Has("method", "=", "GRPC"), Has("is_test"))
_WRITES = Not(AnyOf(tuple(Has("method", "=", each) for each in ("GET", "HEAD", "OPTIONS"))))


def access_condition(naming: Naming, wanted: str, kind: Kind, *, holds: bool = True) -> Condition:
    """Of routes or their handlers. `wanted` is `login`, `role X`, `only X`, a trait, or a word of some middleware."""
    naming.doubt = _BY_NAMES
    unjudged = [] if holds else [each for each in _NOT_JUDGED if naming.exists(Form("route", where=(each,)))]
    if kind == "middleware":
        return _among(naming, [each for each in _applied(naming) if _is_about_access(each)], "a check of access")
    if wanted == "login":
        condition = _login(naming, holds=holds)
        unjudged += _with_exemptions(naming)
    elif wanted in _TRAITS or " " not in wanted:
        pattern = _TRAITS.get(wanted, rf"\b{re.escape(wanted)}\b")
        found = [each for each in _applied(naming) if re.search(pattern, _words(each.qualified_name))]
        condition = _behind(_among(naming, found, f"`{wanted}`"))
    else:
        condition = _role(naming, *wanted.split(" ", 1))
    if not holds and naming.is_blind_to("RUNS_BEFORE"):
        raise Unknowable("Some middleware of this project could not be read, so any route may be guarded.")
    condition = all_of(condition if holds else Not(condition), *map(Not, unjudged)) or condition
    if kind == "route":
        return condition
    handles = Related("handles", Form("route", where=(condition,)))
    holds_handler = Related("contains", Form("definition", where=(handles,)))
    if kind == "class":
        return AnyOf((handles, holds_handler))
    return holds_handler if kind == "module" else handles


def fit_middleware(naming: Naming, condition: Related, kind: Kind) -> Condition | None:
    """What runs before a handler, a controller or a file, and the routes that use some middleware by name."""
    to = condition.to
    if kind == "middleware" and condition.relation == "runs_before" and to.symbol:
        return _before(naming, to)
    if kind != "route" or condition != Related("uses", to) or not to.symbol or to.where:
        return None
    named = [each for each in _applied(naming) if to.symbol in (each.name, each.qualified_name.partition("(")[0])]
    return _behind(_among(naming, named, to.symbol)) if named else None


def _before(naming: Naming, subject: Form) -> Condition | None:
    subject = bearer(naming, subject, "HANDLES")
    labels = naming.labels(subject)
    if not labels or labels == {"Route"}:
        return None
    place = settled(naming, subject, "within")
    if labels == {"Module"}:
        inside = Related("within", place)
        served = handled_by(inside)
        return AnyOf((inside, Related("runs_before", Form("route", where=(AnyOf((inside, served)),)))))
    handlers: Condition = Related("handled_by", place)
    if labels == {"Class"}:
        handlers = AnyOf((handlers, Related("handled_by", Form("function", where=(Related("within", place),)))))
    if not naming.exists(routes := Form("route", where=(handlers,))):
        raise Misfit(f"`{subject.symbol}` handles no route that the index knows.")
    return Related("runs_before", routes)


def _login(naming: Naming, *, holds: bool) -> Condition:
    applied = _applied(naming)
    lifted = list(map(Not, _behind_any(naming, (each for each in applied if _is_named(_LIFTS_LOGIN, each)))))
    # What also stands before the way to log in must let some requests through, and only its code tells which.
    entrances = [route for route in resources.of_labels(naming.reader, ("Route",)) if re.match(_LOGIN_URL, route.name)]
    entrance = any_of(*(Has("name", "=", route.name) for route in entrances[:3]))
    lenient = _before_routes(naming, entrance, *lifted) if entrance else ()
    guards = [each for each in applied if _is_guard(each) and each not in lenient]
    partly = [each for each in guards if _is_named(_LETS_ANYONE_READ, each)]
    found = any_of(
        *_behind_any(naming, (each for each in guards if each not in partly)),
        *(AllOf((each, _WRITES)) for each in _behind_any(naming, partly)),
        *_checked_in_handler(naming, ".*"),
    )
    if found is None or not naming.exists(Form("route", where=(found,))):
        raise Unknowable("No middleware is named like a check of the login. Ask which routes reach the code for it.")
    for each in () if holds else _before_routes(naming, Not(found), *lifted):
        if each not in partly and (_is_guard(each) if each in lenient else _may_guard(naming, each)):
            raise Unknowable(f"Only the code of `{each.qualified_name}` tells whether its routes need a login.")
    return AllOf((found, *lifted)) if lifted else found


def _with_exemptions(naming: Naming) -> list[Condition]:
    """The routes behind a guard that exempts some of them count as neither guarded nor open."""
    exempting = [each for each in _applied(naming) if re.search(_EXEMPTS_SOME, each.qualified_name)]
    if exempting:
        naming.doubt = f"{_BY_NAMES} The routes behind `{exempting[0].name}` are left out, since its code decides."
    return _behind_any(naming, exempting)


def _role(naming: Naming, how: str, role: str) -> Condition:
    """A role is an argument, as in `hasRole('USER')`, or a word of a name, though not `user` in `current_user`."""
    word = _words(role).removeprefix("role ")
    pattern = rf"\b({_ADMINS if re.fullmatch(_ADMINS, word) else re.escape(word.removesuffix('s')) + 's?'})\b"
    about_access = filter(_is_about_access, _applied(naming))
    checks = [each for each in about_access if not re.search(_ONLY_LOOKS, _words(each.name))]
    test = all if how == "only" else any
    found = [each for each in checks if test(re.search(pattern, part) for part in _alternatives(each))]
    if word != "user":
        found += [each for each in checks if re.search(pattern, _words(each.name)) and " or " not in _words(each.name)]
    if (condition := any_of(*_behind_any(naming, found), *_checked_in_handler(naming, pattern))) is None:
        raise Unknowable(f"No middleware names `{role}`. Ask which routes reach the code that checks it.")
    return condition


def _checked_in_handler(naming: Naming, pattern: str) -> list[Condition]:
    """A handler may begin by calling a function such as `requireAdmin`."""
    functions = (name for name in names.all_names(naming.reader, ("Function",)) if re.match(_CHECKS_IN_HANDLER, name))
    checks = [name for name in functions if _guards_by_name(name) and re.search(pattern, _words(name))]
    # A handler also counts as calling its middleware.
    checks = [name for name in checks if all(each.name != name for each in _applied(naming))]
    if (named := any_of(*(Has("name", "=", name) for name in checks))) is None:
        return []
    checked = Related("handled_by", Form("function", where=(Related("calls", Form("function", where=(named,))),)))
    return [checked] if naming.exists(Form("route", where=(checked,))) else []


def _applied(naming: Naming) -> list[Symbol]:
    return resources.of_labels(naming.reader, ("Middleware",))


def _words(text: str) -> str:
    return " ".join(filter(str.isalpha, words(text)))


def _alternatives(middleware: Symbol) -> list[str]:
    """The words of each thing that its arguments allow, as in `hasAnyRole('A', 'B')`."""
    arguments = middleware.qualified_name.partition(middleware.name)[2]
    return [_words(each) for each in re.split(_ALTERNATIVES, arguments)]


def _guards_by_name(name: str) -> bool:
    spaced = _words(name)
    return bool(re.fullmatch(f"{_NEEDS_LOGIN}|{_NEEDS_RIGHTS}", spaced)) and not re.search(_ONLY_LOOKS, spaced)


def _is_guard(middleware: Symbol) -> bool:
    text = middleware.qualified_name
    name = text if middleware.name.lower() in ("required", "protected") else middleware.name
    return _guards_by_name(name) and not (re.search(_IS_OPTIONAL, text) or re.search(_SIGNS_IN, text))


def _may_guard(naming: Naming, middleware: Symbol) -> bool:
    """Whether it is about access, and its name does not say if it refuses a stranger."""
    text = middleware.qualified_name
    spaced = _words(text.partition("(")[0])
    is_told = re.search(_ONLY_LOOKS, spaced) or re.search(f"{_IS_OPTIONAL}|{_SIGNS_IN}|{_EXEMPTS_SOME}", text)
    if is_told or not re.search(_MAY_GUARD, spaced):
        return False
    return not naming.exists(Form("middleware", where=(Has("qualified_name", "=", text), Has("is_global"))))


def _is_named(pattern: str, middleware: Symbol) -> bool:
    return re.fullmatch(pattern, _words(middleware.name)) is not None


def _is_about_access(middleware: Symbol) -> bool:
    spaced = _words(middleware.name)
    if re.search(_SIGNS_IN, middleware.qualified_name):
        return False
    is_named_so = re.search(r"\b(guard|required|only|allow|permit|deny|policy)\b", spaced) or spaced.startswith("is ")
    return bool(is_named_so or _guards_by_name(middleware.name) or _is_named(_LIFTS_LOGIN, middleware))


def _among(naming: Naming, chosen: Iterable[Symbol], what: str) -> Condition:
    """By their names, and by their arguments too where a namesake is left out."""
    texts = {each.qualified_name: each.name for each in chosen}
    shared = {each.name for each in _applied(naming) if each.qualified_name not in texts}
    tests = (
        Has("qualified_name", "=", text) if name in shared else Has("name", "=", name) for text, name in texts.items()
    )
    if (found := any_of(*sorted(tests, key=repr))) is None:
        raise Unknowable(f"No middleware is named like {what}.")
    return found


def _behind(middleware: Condition) -> Related:
    return Related("behind", Form("middleware", where=(middleware,)))


def _behind_any(naming: Naming, middleware: Iterable[Symbol]) -> list[Condition]:
    """One condition, or none if there is no such middleware."""
    chosen = list(middleware)
    return [_behind(_among(naming, chosen, ""))] if chosen else []


def _before_routes(naming: Naming, *conditions: Condition) -> tuple[Symbol, ...]:
    return naming.members(Form("middleware", where=(Related("runs_before", Form("route", where=conditions)),)))
