"""What Spring runs before controllers: the rules of Spring Security, its added filters, and interceptors."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from codewitness.frameworks.terms import HOLE, Term, calls_in, imports, written
from codewitness.frameworks.web.findings import ANY, VERBS, Filter, Selector
from codewitness.frameworks.web.middleware import items_of, middleware_at
from codewitness.frameworks.web.reader import RouteReader

_FRAMEWORK = "Spring"
_RULES = frozenset(
    {"permitAll", "denyAll", "anonymous", "authenticated", "fullyAuthenticated", "access"}
    | {f"has{some}{what}" for some in ("", "Any") for what in ("Role", "Authority")}
)
_MATCHERS = re.compile(r"(ant|mvc|request|path|regex)Matchers|any(Request|Exchange)")
_LIMITS_A_CHAIN = ("securityMatcher", "antMatcher", "mvcMatcher")
_LIBRARIES_OWN = re.compile(r"(Path|Endpoint)Request\.|CorsUtils")


def read(reader: RouteReader) -> None:
    file = reader.file
    if not imports(file, "org.springframework.security.config", "org.springframework.web.servlet.config"):
        return
    rules = [call for call in calls_in(file, _RULES) if _MATCHERS.fullmatch(call.receiver.method)]
    for call in rules:
        _read_rule(reader, call)
    for call in () if rules else calls_in(file, ("authorizeHttpRequests", "authorizeRequests", "authorizeExchange")):
        reader.unread_filter(call)
    for call in calls_in(file, ("addFilterBefore", "addFilterAfter", "addFilterAt", "addFilter")):
        reader.add(Filter(_FRAMEWORK, (middleware_at(file, call.part(1)),), reader.place(call)))
    for call in calls_in(file, ("addInterceptor",)):
        listed: dict[str, tuple[Selector, ...]] = defaultdict(tuple)
        for later in reader.chain_after(call):
            listed[later.method] += tuple(_selectors(later))
        only, excluded = listed["addPathPatterns"] or (Selector(),), listed["excludePathPatterns"]
        reader.add(Filter(_FRAMEWORK, (middleware_at(file, call.part(1)),), reader.place(call), only, excluded))


def _read_rule(reader: RouteReader, rule: Term) -> None:
    """The first rule that fits a request decides. A chain for some URLs comes before the one for all others."""
    file = rule.file
    chain = rule.caller_id
    limits = [each for each in calls_in(file, _LIMITS_A_CHAIN) if each.caller_id == chain and _is_a_step(each)]
    only = tuple(_selectors(rule.receiver))
    if not rule.receiver.arguments:
        only = tuple(_selectors(limits[0])) if limits else (Selector(),)
    text = f"{rule.method}({', '.join(map(written, rule.arguments))})"
    reader.add(
        Filter(_FRAMEWORK, (middleware_at(file, rule, text),), reader.place(rule), only, rank=1 if limits else 2)
    )


def _is_a_step(call: Term) -> bool:
    """`antMatcher` also makes an argument for a rule."""
    return call.receiver.at != 0 and call.receiver.expr.text != "AntPathRequestMatcher"


def _selectors(matcher: Term) -> Iterator[Selector]:
    """From `(HttpMethod.GET, "/a/**", "/b")`, or the matchers that are made of such arguments."""
    given = list(items_of(matcher.arguments))
    methods = [each for each in given if each.expr.text.lower() in VERBS]
    method = methods[0].expr.text.upper() if methods else ANY
    if given == methods:
        yield Selector(method)
    for each in (each for each in given if each not in methods and not _LIBRARIES_OWN.match(written(each))):
        if each.is_call and each.arguments and each.method.endswith("Matcher"):
            yield from _selectors(each)
        else:
            # One star stands for one segment.
            url = re.sub(r"(?<!\*)\*(?!\*)", "{any}", each.text())
            yield Selector(method, HOLE if matcher.method == "regexMatchers" else url)
