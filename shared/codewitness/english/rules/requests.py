"""The questions that have an analysis of their own, rather than a logical form."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import Form, Related
from codewitness.english.costs import PREFERRED, RARE
from codewitness.english.meanings import IT, THIS, Noun, Owner, Reach, Request
from codewitness.english.parser import Rule


def _about(analysis: str, symbol: Form | None) -> Request:
    return Request(analysis, (("symbol", symbol or IT),))


def _blast_radius(symbol: Form | None, reach: Reach | None = None) -> Request | Noun | None:
    """A depth that is counted in calls asks for callers, and not for all else that may break."""
    if reach and reach.in_calls:
        return Noun(Form(where=(Related("calls", symbol or IT, reach.depth),)))
    request = _about("blast_radius", symbol)
    if reach is None or reach.depth == "any":
        return request
    return None if reach.beyond else Request("blast_radius", (*request.arguments, ("depth", reach.depth)))


def _affected(first: Reach | None, second: Reach | None, symbol: Form | None, last: Reach | None) -> object:
    return _blast_radius(symbol, first or second or last)


def _path(start: Form, end: Form) -> Request:
    return Request("call_path", (("symbol", start), ("target", end)))


def _changes(base: str, head: str | None = None) -> Request:
    if head is None and ".." in base:
        base, _, head = base.partition("..")
    return Request("changes", (("base", base), *((("head", head.lstrip(".")),) if head else ())))


def _survey(analysis: str, pattern: str) -> Rule:
    ending = "{(are|is) (used|read|exposed|served|registered)}"
    return Rule("core", f"WHICH? DETERMINER? {{{pattern}}} EXISTING? {ending}?", partial(Request, analysis), PREFERRED)


_tests = partial(_about, "tests")
_source = partial(_about, "source")
_users = partial(_about, "dependency_users")

_CHANGE = "(change|modify|edit|touch|rename|remove|delete|refactor|break|alter|rewrite|drop|update|move)"
_IS_CHANGED = (
    "{changes|changed|breaks|(is|was|were|gets) (changed|modified|removed|deleted|renamed)|goes away|"
    "(gains|gets|loses) (a|an) [new|extra] (parameter|argument)}"
)
_CHANGING = "(changing|modifying|editing|touching|renaming|removing|deleting|refactoring|breaking|altering|rewriting)"
_AFFECTED = (
    "{[will|would|could|might|may|can|(is|are) going to] (break|breaks|fail|fails|be (affected|impacted|broken))|"
    "(is|are|gets|get) (affected|impacted|broken|at risk)|affected|impacted|"
    "(do|would|will|might|could) (i|we) (break|affect|(need|have) to check)}"
)
_TO_UPDATE = (
    "{[will|would] (need|needs|have|has) (updating|changing|to change|to be (updated|changed|touched|fixed))|"
    "must (change|be (updated|changed))|(do|would|will) (i|we) (need|"
    "have) to (update|change|fix|touch)}"
)
_WHAT = "{what|who|(what|which) (code|functions|symbols|things|parts)|everything|code|functions}"
_RADIUS = "{blast radius|[change] impact [analysis]|ripple effect|ripple effects|fallout}"
_TESTS = "{[unit] (tests|test|test files|test cases|test functions|specs)}"
_COVER = "{cover|covers|covering|exercise|exercises|exercising|reach|reaches|reaching|test|tests|touch|hit|run|for|of}"
_RUN = "{(should|do|must) (i|we) [need to|have to] (run|rerun)|to (run|rerun)}"
_PATH = "{[the|a] [shortest] [call] (path|paths|chain|chains|route|stack|trace|sequence) [of calls]}"
_CHANGES = (
    "{what [has] changed|what (is|was) (new|changed|different)|[the] (changes|diff|differences)|(what|"
    "which) (symbols|code) changed}"
)
_DOES = "(does|do) (it|we|this|(the|this) (app|project|server|code|service|api|repo|codebase)|<project>)"

_IMPACT = [
    Rule("changed", "{the (signature|behaviour|behavior|name|implementation|body|return type) of}? named"),
    Rule("changed", "named {'s (signature|behaviour|behavior)}"),
    Rule("change", f"{{(if|when|after|before|once|should) (i|we|you|someone) [were to] {_CHANGE}}} changed"),
    Rule("change", "{if (i|we) (changed|modified|removed|deleted|renamed|broke)} changed"),
    Rule("change", f"{{[by|from|after|when|before] {_CHANGING}|[by] [a] (change|changes) (to|in|of)}} changed"),
    Rule("change", f"{{if|when}} named {_IS_CHANGED}"),
    Rule("change", "{by} named"),
    Rule("core", f"{_WHAT} {{that}}? reach? {_AFFECTED} reach? change? reach?", _affected),
    Rule("core", f"{{the}}? {_RADIUS} {{of|for}}? change reach?", _blast_radius),
    Rule("core", f"{{the}}? {_RADIUS} {{of|for}}? named reach?", _blast_radius),
    Rule("core", f"named {{'s}}? {_RADIUS} reach?", _blast_radius),
    Rule("core", f"{{its|the}} {_RADIUS} reach?", partial(_blast_radius, None)),
    Rule("core", "{what (does|would|will)} change {affect|break|impact} reach?", _blast_radius),
    Rule("core", f"{{(is it safe to|can i safely|how risky is it to) {_CHANGE}}} named", _blast_radius),
    Rule("top_modifier", f"THAT? {_TO_UPDATE} change?", lambda symbol: Related("uses", symbol or IT), RARE),
    Rule("top_modifier", f"THAT? {_TO_UPDATE} change?", lambda symbol: Owner(symbol or IT, False), RARE),
    Rule("top_modifier", f"THAT? {_AFFECTED} change?", lambda symbol: Owner(symbol or THIS, False), RARE),
    Rule("core", f"WHICH? AUXILIARY? DETERMINER? {_TESTS} THAT? {_COVER} named", _tests, PREFERRED),
    Rule("core", f"WHICH? DETERMINER? {_TESTS} THAT? {_AFFECTED} change?", _tests, PREFERRED),
    Rule("core", f"WHICH? {_TESTS} {_RUN} {{for}}? change?", _tests),
    Rule("core", f"WHICH? {_TESTS} {_RUN} {{for}} named", _tests),
    Rule("core", "{where|how}? {is} named {tested|covered [by [any] tests]}", _tests),
    Rule("core", "{what (tests|covers)|test coverage (of|for)} named", _tests),
    Rule("core", "{does} named {have [any] (tests|a test)}", _tests, PREFERRED),
    Rule(
        "core",
        f"{{what}}? {_PATH} {{that}}? {{leads|goes}}? {{from|between}}? named {{to|and|->|down to}} named",
        _path,
    ),
    Rule("core", "{how} AUXILIARY named {reach|get to|call|end up (calling|in|at)|lead to|invoke} named", _path),
    Rule("core", "{how (do|does|can) (we|i|you|control|execution) (get|go|flow) from} named {to} named", _path),
    Rule("core", "{how is} named {reached from|called from} named", lambda end, start: _path(start, end)),
    Rule("core", f"{_CHANGES} {{since|after|from}} revision", _changes),
    Rule("core", f"{_CHANGES} {{between|from}} revision {{and|to}} revision", _changes),
    Rule("core", f"{_CHANGES} {{in}}? RANGE", _changes),
    Rule("core", f"{_CHANGES} {{in the (last|latest) commit}}", partial(_changes, "HEAD~1")),
    Rule("core", f"{_CHANGES} {{in the (last|past)}} NUMBER {{commits}}", lambda number: _changes(f"HEAD~{number}")),
    Rule("revision", "{commit|tag|branch|version|revision}? REVISION"),
]

_LOOKUPS = [
    Rule("core", "{the}? {source|source code|code|body|full source|text} {of|for} named", _source, PREFERRED),
    Rule("core", "named {'s}? {source|source code|body}", _source),
    Rule("core", "{what does} named {look like}", _source),
    Rule(
        "core",
        "{(who|what|what code) (uses|needs|depends on)|(users|usages|uses) of|where do we use} dependency",
        _users,
    ),
    Rule("core", "{where is} dependency {used}", _users),
    Rule("dependency", "{the}? {dependency} NAME", partial(Form, "external")),
    Rule("dependency", "{the}? NAME {dependency}", partial(Form, "external")),
    _survey(
        "dead_code",
        "(dead|unused|unreachable) (code|symbols)|(dead|unused) functions|code [that] is (dead|unused|never used)|"
        "(functions|symbols) are (unused|dead|never used)",
    ),
    _survey(
        "import_cycles",
        "(import|dependency|module) (cycles|cycle|loops)|cycles in the import graph|(circular|cyclic|"
        "cyclical) (imports|import|dependencies|dependency)|(modules|files) [that] import each other",
    ),
    _survey(
        "overview",
        "[project|repo|architecture|high level] (overview|summary)|structure|architecture|layout|(summarize|"
        "summarise) (this|the) (project|repo|codebase)",
    ),
    _survey(
        "routes",
        f"[http|api|url|rest|web] (routes|endpoints|urls) [and [their] handlers|{_DOES} (serve|expose|define|have|"
        "handle|offer)]|route handlers",
    ),
    _survey(
        "env_vars",
        f"((environment|env) (variables|vars|variable|settings)|envvars) [{_DOES} (read|use|need)|we (read|use)|"
        "used|read]",
    ),
]

RULES = [*_IMPACT, *_LOOKUPS]
