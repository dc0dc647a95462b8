"""The questions that have an analysis of their own, rather than a logical form."""

from __future__ import annotations

from functools import partial

from msgspec.structs import replace

from codewitness.analyses.query.form import AnyOf, Form, Has, Related, parts_of
from codewitness.english.apply_modifiers import modified
from codewitness.english.conditions import IS_TEST, TESTS
from codewitness.english.costs import PREFERRED, RARE
from codewitness.english.kinds import FILE_KINDS
from codewitness.english.parser import Rule
from codewitness.english.parts import Modifier, Noun, Owner, Reach, Request
from codewitness.english.rules.questions import group
from codewitness.english.stand_ins import HOLE, IT, THIS


def request_for(analysis: str, *symbols: Form | None) -> Request:
    """A symbol that is not given is `it`."""
    return Request(analysis, tuple(("symbol", symbol or IT) for symbol in symbols))


def narrowed(request: Request, modifier: Modifier) -> Request | Noun | None:
    """A depth bounds a blast radius, and anything else filters the rows."""
    if not isinstance(modifier, Reach):
        only = modified(request.form, modifier)
        return replace(request, form=only) if only else None
    if request.analysis != "blast_radius" or modifier.beyond:
        return None
    if modifier.in_calls:
        # A depth that is counted in calls asks for callers, and not for all else that may break.
        return Noun(Form(where=(Related("calls", request.names[0], modifier.depth), *request.form.where)))
    if modifier.depth == "any":
        return request
    return replace(request, arguments=(*request.arguments, ("depth", modifier.depth)))


def _with_modifiers(request: Request, modifiers: tuple[Modifier | None, ...]) -> Request | Noun | None:
    if not modifiers:
        return request
    changed = narrowed(request, modifiers[0] or "nothing")
    if isinstance(changed, Request):
        return _with_modifiers(changed, modifiers[1:])
    return changed and group(changed, *filter(None, modifiers[1:]))


def _affected(head: Noun, first: Reach | None, second: Reach | None, symbol: Form | None) -> Request | Noun | None:
    """`which routes break if X changes`."""
    if HOLE in parts_of(head.form) or head.form.where == (IS_TEST,):
        return None
    # A file or a service is affected where anything in it is.
    is_wide = head.form.kind in ("code", "symbol", "class", *FILE_KINDS)
    only = head.form.but(kind="anything") if is_wide else head.form
    return _with_modifiers(replace(_blast_radius(symbol), form=only), (first, second))


def _tests_of_routes(routes: Form) -> Noun | None:
    return Noun(TESTS.having(Related("reaches", routes, "any"))) if routes.kind == "route" else None


def _path(start: Form, end: Form) -> Request:
    return Request("call_path", (("symbol", start), ("target", end)))


def _changes(base: str, head: str | None = None) -> Request:
    return Request("changes", (("base", base), ("head", head)) if head else (("base", base),))


def _review(base: str | None) -> Request:
    return Request("review", (("base", base),) if base else ())


def _links(via: str | None, source: str | None, to: str | None, key: str | None) -> Request:
    given = {"source": source, "to": to, "via": via, "key": key}
    return Request("service_links", tuple((name, value) for name, value in given.items() if value))


def _dependents(package: str) -> Request:
    name = package.removesuffix(".js") if package[0].isupper() else package
    return Request("dependents", (("package", Form("package", name)),))


def _between(source: Form, to: Form) -> Request:
    return Request("service_links", (("source", source), ("to", to)))


def _listing_rule(analysis: str, pattern: str) -> Rule:
    items = f"WHICH? DETERMINER? {{{pattern}}} EXISTING? {{[are|is] used}}?"
    return Rule("request", items, partial(Request, analysis), PREFERRED)


_blast_radius = partial(request_for, "blast_radius")
_tests = partial(request_for, "tests")
_explain = partial(request_for, "explain")
_source = partial(request_for, "source")
_review_tests = partial(Request, "review", (("tests", True),))
_mains = partial(Request, "entry_points", (("mains", True),))
_users = partial(request_for, "dependency_users")

_CHANGE = (
    "(change|modify|edit|touch|rename|remove|delete|refactor|break|alter|rewrite|drop|update|move|"
    "add (a|an) [new] (param|parameter|argument|field|column) to)"
)
_IS_CHANGED = (
    "{changes|changed|breaks|(is|was|were|gets) (changed|modified|removed|deleted|renamed)|goes away|"
    "(gains|gets|loses) (a|an) [new|extra] (parameter|argument)}"
)
_CHANGING = "(changing|modifying|editing|touching|renaming|removing|deleting|refactoring|breaking|altering|rewriting)"
_AFFECTED = (
    "{[will|would|could|might|may|can|(is|are) going to] (break|breaks|fail|fails|be (affected|impacted|broken))|"
    "(is|are|gets|get) (affected|impacted|broken|at risk)|affected|impacted|changes|happens|would happen|"
    "(do|would|will|might|could) (i|we) (break|affect|(need|have) to check)}"
)
_TO_UPDATE = (
    "{[will|would] (need|needs|have|has) (updating|changing|editing|[their] imports updated|to change|"
    "to be (updated|changed|touched|fixed))|must (change|be (updated|changed))|"
    "(do|would|will) (i|we) (need|have) to (update|change|fix|touch)}"
)
_RADIUS = "{blast radius|[change] impact [analysis]|ripple effect|ripple effects|fallout}"
_TESTS = "{[unit] (tests|test|test file|test files|test cases|test functions|specs)}"
_COVER = "{cover|covers|covering|exercise|exercises|exercising|reach|reaches|reaching|test|tests|touch|hit|run|for|of}"
_RUN = "{(should|do|must) (i|we) [need to|have to] (run|rerun)|to (run|rerun)}"
_PATH = "{[the|a] [shortest] [call] (path|paths|chain|chains|route|stack|trace|sequence) [of calls]}"
_CHANGES = (
    "{what [has] changed|what (is|was) (new|changed|different)|[the] (changes|diff|differences)|"
    "(what|which) (symbols|code) changed}"
)
_RULES_KEPT = "are (the|our|any) rules (kept|broken)|[the] rule violations|check the rules"
_MY_WORK = "(my|this|the current|these|our) [uncommitted|local] (changes|change|branch|edits|pr|pull request|diff)"

_IMPACT = [
    Rule("changed", "{the (signature|behaviour|behavior|name|implementation|body|return type) of}? named"),
    Rule("changed", "named {'s (signature|behaviour|behavior)}"),
    Rule("change", f"{{(if|when|after|before|once|should) (i|we|you|someone) [were to] {_CHANGE}}} changed"),
    Rule("change", "{if (i|we) (changed|modified|removed|deleted|renamed|broke)} changed"),
    Rule("change", f"{{[by|from|after|when|before] {_CHANGING}|[by] [a] (change|changes) (to|in|of)}} changed"),
    Rule("change", f"{{if|when}} named {_IS_CHANGED}"),
    Rule("change", "{by|for} named"),
    Rule(
        "request",
        f"{{if}} named PLAIN_WORDS asker {_AFFECTED}",
        lambda named, _, head: _affected(head, None, None, named),
        RARE,
    ),
    Rule("core", "request modifier*", _with_modifiers),
    Rule("request", f"asker {{that}}? DEPTH_ADVERB? {_AFFECTED} DEPTH_ADVERB? change?", _affected),
    Rule("request", f"{{the}}? {_RADIUS} {{of|for}}? change", _blast_radius),
    Rule("request", f"{{the}}? {_RADIUS} {{of|for}}? named", _blast_radius),
    Rule("request", f"named {{'s}}? {_RADIUS}", _blast_radius),
    Rule("request", f"{{its|the}} {_RADIUS}", partial(_blast_radius, None)),
    Rule("request", "{what (does|would|will)} change {affect|break|impact}", _blast_radius),
    Rule("request", f"{{(is it safe to|can i safely|how risky is it to) {_CHANGE}}} named", _blast_radius),
    Rule("modifier", f"THAT? {_TO_UPDATE} change?", lambda symbol: Related("uses", symbol or IT), RARE),
    Rule("modifier", f"THAT? {_TO_UPDATE} change?", lambda symbol: Owner(symbol or IT, False), RARE),
    Rule("modifier", f"THAT? {_AFFECTED} change?", lambda symbol: Owner(symbol or THIS, False), RARE),
    Rule("request", f"WHICH? AUXILIARY? DETERMINER? {_TESTS} EXISTING? THAT? {_COVER} named", _tests, PREFERRED),
    Rule("core", f"WHICH? DETERMINER? {_TESTS} EXISTING? THAT? {_COVER} things", _tests_of_routes, PREFERRED),
    Rule("request", f"WHICH? DETERMINER? {_TESTS} THAT? {_AFFECTED} change?", _tests, PREFERRED),
    Rule("request", f"WHICH? {_TESTS} {_RUN} {{for}}? change?", _tests),
    Rule("request", "{where|how}? {is} named {tested|covered [by [any] tests]}", _tests),
    Rule("request", "{what (tests|covers)|test coverage (of|for)} named", _tests),
    Rule("request", "{does} named {have [any] (tests|a test)}", _tests, PREFERRED),
    Rule(
        "request",
        f"{{what}}? {_PATH} {{that|the calls}}? {{leads|goes}}? {{from|between}}? named {{to|and|->|down to}} named",
        _path,
    ),
    Rule(
        "request",
        "{how} AUXILIARY? named {reach|reaches|(get|gets|lead) to|call|calls|end up (calling|in|at)} named",
        _path,
    ),
    Rule("request", "{how (do|does|can) (we|i|you|control|execution) (get|go|flow) from} named {to} named", _path),
    Rule("request", "{how is} named {reached from|called from} named", lambda end, start: _path(start, end)),
    Rule("request", f"{_CHANGES} {{since|after|from}} revision", _changes),
    Rule("request", f"{_CHANGES} {{between|from}} revision {{and|to}} revision", _changes),
    Rule("request", f"{_CHANGES} {{in}}? RANGE", _changes),
    Rule("request", f"{_CHANGES} {{in the (last|latest) commit}}", partial(_changes, "HEAD~1")),
    Rule("request", f"{_CHANGES} {{in the (last|past)}} NUMBER {{commits}}", lambda number: _changes(f"HEAD~{number}")),
    Rule("request", f"{{review {_MY_WORK}|what (does|do) {_MY_WORK} (change|affect|break|touch)}} base?", _review),
    Rule("base", "{since|against|from|compared (to|with)} revision"),
    Rule("request", f"WHICH? {_TESTS} {_RUN}? {{for|cover|are affected by}} {{{_MY_WORK}}}", _review_tests, PREFERRED),
    Rule("request", f"{{{_RULES_KEPT}}}", partial(Request, "check")),
    Rule("revision", "{commit|tag|branch|version|revision}? REVISION"),
]

_DETAIL = (
    "(signature|docstring|documentation|docs|parameters|params|arguments|props|return type|purpose|details|"
    "decorators|annotations)"
)
_ON_USE = "what happens (on|in|when [i|we|you|someone] [call|calls|hit|hits])"
_LINKS = (
    "{[the|all [the]] (service|inter service|cross service) (links|dependencies|calls|map|graph|dependency graph)|"
    "[the|all [the]] (links|dependencies|calls|communication) (between|among|across) [the] (services|microservices)}"
)
_CYCLES = (
    "(import|dependency|module) (cycles|cycle|loops)|cycles in the import graph|"
    "(modules|files) [that] import each other|"
    "[(modules|files) [that] (have|with)] (circular|cyclic|cyclical) (imports|import|dependencies|dependency) "
    "[(between|among) [the] (modules|files)]"
)
_IS_OF_AN_APP = AnyOf((Has("path", "ends_with", "/apps.py"), Has("path", "ends_with", "/models.py")))
_DJANGO_APPS = Form("folder", where=(Related("holds", Form("module", where=(_IS_OF_AN_APP,))),))
_PARTS = "[the] (packages|folders|directories|modules|layers)"
_PACKAGE_MAP = (
    f"(dependencies|imports) (between|among) {_PARTS}|(package|folder|module) (map|dependency graph)|"
    f"[how do] {_PARTS} depend on (each other|one another)"
)
_TALK = "(communicate|talk|interact|connect|connected|call|depend) [(with|to|on) (each other|one another)]"

_SYSTEMS = [
    Rule("request", "{the}? TRANSPORT? links from? to? for?", lambda via, _, *ends: _links(via, *ends)),
    Rule("request", "{[how] does} service {call|use|depend on|(talk|connect) to|communicate with} service", _between),
    Rule("service", "{the}? NAME {service}?", partial(Form, "service")),
    Rule("links", _LINKS, lambda: True),
    Rule("from", "{from} {the}? NAME {service}?", cost=PREFERRED),
    Rule("to", "{to} {the}? NAME {service}?", cost=PREFERRED),
    Rule("for", "{for} ROUTE", cost=PREFERRED),
    Rule("request", f"{{how (do|are) [the|our] (services|microservices) {_TALK}}}", partial(Request, "service_links")),
    Rule("request", "{[the] publishers and consumers of the topics}", partial(Request, "topics")),
    Rule("request", "{(which|what) topics are unmatched}", partial(Request, "topics", (("unmatched", True),))),
    Rule("request", "WHICH? {the}? {version of|versions of} NAME PLAIN_WORDS?", lambda name, _: _dependents(name)),
    Rule("request", "WHICH? NAME {version} PLAIN_WORDS?", lambda name, _: _dependents(name)),
    Rule(
        "request",
        "{(which|what) (projects|repositories|repos|services) (use|depend on|require)} {the}? {package}? NAME "
        "{[and] [at|in|with] (which|what) (version|versions)}",
        _dependents,
    ),
]

_LOOKUPS = [
    Rule("request", f"{{explain|describe|summarize|summarise|tell me about|what is|{_ON_USE}}} named", _explain),
    Rule("request", "{(what|how) (does|do)} named {do|return|mean|take|accept|work}", _explain),
    Rule("request", "{what is} named {for|used for|responsible for}", _explain),
    Rule("request", "{how (is|do (i|we|you) use)} named {used}?", _explain),
    Rule("request", f"WHICH? {{[the] {_DETAIL} [are] [applied|used] (of|for|on|to)}} named", _explain, PREFERRED),
    Rule("request", f"WHICH {{{_DETAIL} does}} named {{have|take|accept|expect|carry|use}}", _explain, PREFERRED),
    _listing_rule("entry_points", "[main] (entry points|entrypoints)"),
    Rule("request", "{where does} THIS_CODE {start [running]|begin}", _mains),
    Rule("request", "{where is}? {[the] [main] (entry point|entrypoint)|the main class}", _mains, 2 * PREFERRED),
    Rule(
        "request",
        f"{{{_CYCLES}}} {{(counting|including) (deferred|lazy) (imports|ones)}}",
        partial(Request, "import_cycles", (("deferred", True),)),
    ),
    Rule("request", "{the}? {source|source code|code|body|full source|text} {of|for} named", _source, PREFERRED),
    Rule("request", "named {'s}? {source|source code|body}", _source),
    Rule("request", "{what does} named {look like}", _source),
    Rule("request", "{[the] ([default|current] value|default) (of|for)} named", _source),
    Rule(
        "request",
        "{what is|where is} TEXT {set [to]}",
        lambda name: _source(Form(symbol=name)) if name.isupper() else None,
    ),
    Rule("request", "{(which|what) lines hold the text} TEXT", lambda text: Request("occurrences", (("text", text),))),
    Rule("request", "{what is in} NAME", lambda name: _source(Form("variable", name)), RARE),
    Rule(
        "request",
        "{(who|what|what code) (uses|needs|depends on)|(users|usages|uses) of|where do we use} dependency",
        _users,
    ),
    Rule("request", "{where is} dependency {used}", _users),
    Rule("dependency", "{the}? {dependency} NAME", partial(Form, "external")),
    Rule("dependency", "{the}? NAME {dependency}", partial(Form, "external")),
    Rule("core", "WHICH {[http] (methods|verbs) does} route {accept|support|allow|take|have}", Noun, PREFERRED),
    Rule("core", "WHICH? DETERMINER? {[django] apps} EXISTING?", lambda: Noun(_DJANGO_APPS), PREFERRED),
    _listing_rule("import_cycles", _CYCLES),
    _listing_rule("package_map", _PACKAGE_MAP),
    _listing_rule(
        "overview",
        "[project|repo|architecture|high level] (overview|summary)|structure|architecture|layout|(summarize|"
        "summarise|describe) (this|the) (project|repo|codebase)|[programming] languages [(is|are) (it|this) written in|"
        "(do|does) (we|it|this|this project) use]|(how many|total) lines of code|tech stack|"
        "(what|how (big|large)) is (this|the) (project|repo|codebase|app)",
    ),
]

RULES = [*_IMPACT, *_SYSTEMS, *_LOOKUPS]
