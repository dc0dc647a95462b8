"""The web layer: who may use a route, what runs before it, templates, injection and jobs."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import ANYTHING, Condition, Form, Has, Not, Related, parts_of
from codewitness.english.combining import negated, relate
from codewitness.english.costs import PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.parser import Rule
from codewitness.english.parts import Claim, Noun, Request
from codewitness.english.stand_ins import HOLE, IS_GUARDED, guarded_by, in_the_role
from codewitness.languages.unread import is_template

_IDIOM = 2 * PREFERRED
_USE = "(access|call|use|see|view|hit|reach|open)"
_USED = "(reached|called|used|accessed|hit|viewed|seen)"
_OPEN = "(accessible|available|reachable|open|callable|visible)"
_SOMEONE = "(you|i|we|one|users|[a|the] user|someone)"
_MIDDLEWARE = "(middleware|middlewares|before actions)"
_APPLIED = "[that] [is|are|gets|get] (applied|attached|installed|registered|mounted|configured|used|enabled|set up|run)"
_BEFORE = (
    f"{{[is|are] (on|for|of|in front of)|{_APPLIED} (to|on|for|by|in|before)|protect|protects|can {_USE}|"
    f"(runs|run|apply|applies) (before|for|on|to|in)|[is|are] (required|needed) (for|by|on|to {_USE})|"
    f"(do|does) {_SOMEONE} need (for|to {_USE})}}"
)
_ON_ALL = "(on|to|for|before) (every|each|all) [incoming|http|page] (request|requests|route|routes|endpoint|endpoints)"
_WHAT = "WHICH? {(is|'s) in}? DETERMINER?"
_HAS = "(use|have|run|register|apply|(go|pass|run) through)"
_LOGGED_IN = "(logged in|signed in|authenticated)"
_GLOBAL = Noun(Form("middleware", where=(Has("is_global"),)))
_JOBS = Noun(in_the_role("job"))
_INJECTED = "(injected|autowired)"
_IS_OPEN = Not(IS_GUARDED)


def _one_of(symbol: str, words: str) -> Rule:
    """For words that are often names too. In the grammar's vocabulary they would cost more as names."""
    known = words.split()
    return Rule(symbol, "ANY_WORD", lambda word: word in known or word.removesuffix("s") in known or None)


def _before(checks: tuple[Condition, ...], subject: Form) -> Noun:
    return Noun(Form("middleware", where=(*checks, Related("runs_before", subject))))


def _having(word: str, _: object) -> Has:
    """`the JWT guard` has that word in its name or arguments."""
    return IS_GUARDED if word in ("auth", "authentication", "login") else guarded_by(word)


def _using(middleware: Form, _: object) -> Condition | None:
    return relate("uses", middleware)


def _about_templates(analysis: str, how: str, subject: Form | str) -> Request:
    """A template is no symbol of the index, so its name is passed on as it is."""
    if isinstance(subject, Form) and subject.symbol and is_template(subject.symbol):
        subject = subject.symbol
    symbol = ("symbol", subject)
    return Request(analysis, (symbol,) if how == "uses" else (symbol, ("how", how)))


def _injected(head: Noun | None, receiver: Form) -> Request:
    """`dependencies` and `services` are all that is injected, where `repositories` are only some."""
    is_all = head is None or head.form.kind in ("package", "service") or HOLE in parts_of(head.form)
    return Request("injections", (("symbol", receiver),), head.form if head and not is_all else ANYTHING)


def _role(name: str) -> Has:
    return guarded_by(f"role {name}")


def _only(role: str) -> Has:
    return guarded_by(f"only {role}")


_templates = partial(_about_templates, "templates")
_template_users = partial(_about_templates, "template_users")
_guarding = partial(_before, (IS_GUARDED,))
_needs_login = partial(Claim, conditions=(IS_GUARDED,))

_WORDS = [
    _one_of("admin", "admin administrator superuser staff"),
    _one_of("rights", "role permission right privilege access authority scope"),
    _one_of("credential", "jwt token session"),
    _one_of("stranger", "guest anyone everyone anybody"),
    _one_of("person", "user visitor client access request"),
    _one_of("rate", "rate"),
    _one_of("limiting", "limiting limit limiter"),
    _one_of(
        "framework",
        "express koa hono fastify gin echo chi django flask fastapi nest nestjs laravel spring security servlet http",
    ),
    _one_of("engine", "html jinja thymeleaf blade razor pug ejs erb handlebars django"),
    _one_of("log", "log sign"),
    _one_of("csrf", "csrf xsrf antiforgery"),
    _one_of("guard", "middleware guard interceptor filter"),
    _one_of("interceptor", "interceptor filter"),
    _one_of("check", "guard auth authentication authorization"),
    _one_of("whole", "app application server router api project"),
    _one_of("pipeline", "stack pipeline chain order"),
    Rule("stranger", "{anonymous|unauthenticated|logged out} person"),
    Rule("csrf_check", "csrf ANY_WORD?", lambda *_: True),
    Rule("whole", "ANY_WORD whole", lambda *_: True, SLIGHT),
]

_ACCESS = [
    Rule("need", "LOGIN", lambda: IS_GUARDED),
    Rule("need", f"{{{_SOMEONE} to be {_LOGGED_IN}}}", lambda: IS_GUARDED),
    Rule("need", f"{{{_SOMEONE} to}} log {{in}}", lambda _: IS_GUARDED),
    Rule("need", "{a|an} ANY_WORD? credential", lambda *_: IS_GUARDED),
    Rule("need", f"{{{_SOMEONE} to be}}? {{a|an}}? admin person?", lambda *_: _role("admin")),
    Rule("need", "{the|a|an}? ANY_NAME rights", lambda name, _: _role(name)),
    Rule("need", "NAME", lambda name: _role(name) if name.startswith("ROLE_") else None, PREFERRED),
    Rule("action", "NEED need", cost=_IDIOM),
    Rule("possession", "LOGIN", lambda: IS_GUARDED, PREFERRED),
    Rule("participle", "{behind|(guarded|protected|secured) (by|with)} need", cost=_IDIOM),
    Rule("participle", "{behind} ROUTE", lambda url: relate("handles", Form("route", url))),
    Rule("participle", "{behind|(guarded|protected|secured) (by|with)} named guard?", _using, SLIGHT),
    Rule("action", "{use|uses|have|has|(go|goes) through} named guard", _using, UNUSUAL),
    Rule("action", "{use|uses} some_guard", cost=UNUSUAL),
    Rule("possession", "some_guard", cost=UNUSUAL),
    Rule("some_guard", "{the|a|an|any}? ANY_WORD guard", _having, RARE),
    Rule("possession", "{a}? rate limiting", lambda *_: guarded_by("rate limit"), PREFERRED),
    Rule("action", f"{{can only}} admin {{{_USE}}}", lambda _: _only("admin"), PREFERRED),
    Rule("action", "open", cost=PREFERRED),
    Rule("open", f"{{([can] be {_USED}|work|works|can {_SOMEONE} {_USE}) (without|with no)}} need", negated),
    Rule("open", "{skip|skips|bypass|bypasses} LOGIN", lambda: _IS_OPEN),
    Rule("open", f"{{allow|allows|can}} stranger {{{_USE}}}?", lambda _: _IS_OPEN),
    Rule("participle", f"{{{_OPEN} without}} LOGIN", lambda: _IS_OPEN, PREFERRED),
    Rule("participle", f"{{{_OPEN} to}} stranger", lambda _: _IS_OPEN, PREFERRED),
    Rule(
        "participle", f"{{(restricted|limited) to|reserved for|only for|only {_OPEN} (to|by)}} privileged", cost=_IDIOM
    ),
    Rule("participle", "{for} privileged {only}", cost=_IDIOM),
    Rule("privileged", "admin person?", lambda *_: _only("admin")),
    Rule("privileged", f"{{{_LOGGED_IN} users}}", lambda: IS_GUARDED),
    Rule("privileged", "{the}? ANY_NAME rights", lambda name, _: _only(name)),
    Rule("adjective", "admin {only}", lambda _: _only("admin"), _IDIOM),
    Rule("adjective", "rate {limited}", lambda _: guarded_by("rate limit")),
    Rule("adjective", "csrf {exempt}", lambda _: guarded_by("csrf exempt")),
    Rule("participle", "{(exempt|exempted) from} csrf_check", lambda _: guarded_by("csrf exempt")),
    Rule("action", "{skip|skips|disable|disables|bypass} csrf_check", lambda _: guarded_by("csrf exempt"), PREFERRED),
]

_BEFORE_ROUTES = [
    Rule("middleware", f"framework? {{{_MIDDLEWARE}}} pipeline?", lambda *_: ()),
    Rule("middleware", "framework? interceptor", lambda *_: ()),
    Rule("checks", "middleware"),
    Rule("checks", "check", lambda _: (IS_GUARDED,)),
    Rule("checks", "rights {classes}?", lambda _: (IS_GUARDED,)),
    Rule("checks", "NAME", lambda name: () if name.startswith("before_action") else None),
    Rule("guarded", "named"),
    Rule(
        "guarded", "{the} ROUTE {routes|endpoints}", lambda url: Form("route", where=(Has("url", "starts_with", url),))
    ),
    Rule("core", f"{_WHAT} checks {_BEFORE} guarded", _before, _IDIOM),
    Rule("core", f"WHICH checks {{does|do}} guarded {{{_HAS}|need|require}}", _before, _IDIOM),
    Rule(
        "core",
        f"{{who (can|may|is allowed to) {_USE}|what [decorators] (protect|protects)}} named",
        _guarding,
        PREFERRED,
    ),
    Rule("core", "{how is} named {protected|secured|guarded}", _guarding, PREFERRED),
    Rule("core", f"{{(do|does) {_SOMEONE} (need|have) to be {_LOGGED_IN} to {_USE}}} named", _needs_login, PREFERRED),
    Rule("core", f"WHICH check {{{_APPLIED}}}", lambda _: Noun(Form("middleware", where=(IS_GUARDED,))), _IDIOM),
    Rule("core", f"{_WHAT} everywhere EXISTING?", lambda _: _GLOBAL, _IDIOM),
    Rule("everywhere", f"middleware {{{_APPLIED}|is|are|runs|run}}? {{globally|{_ON_ALL}|in order}}"),
    Rule("everywhere", f"middleware {{{_APPLIED}|is|are}}? {{(on|to|for|in|by) (the|this|our)}} whole", lambda *_: ()),
    Rule("everywhere", f"middleware {{{_APPLIED}|(do we|does (a|each|every) request) {_HAS}}}"),
    Rule("everywhere", f"middleware {{does (the|this|our)}} whole {{{_HAS}}}", lambda *_: ()),
    Rule("everywhere", "{global} middleware"),
    Rule("everywhere", "framework? {middleware} pipeline", lambda *_: ()),
    Rule("everywhere", "{in what order (does|do|is|are) [the]} middleware {run|applied}"),
]

_TEMPLATES = [
    _one_of("template", "template partial"),
    Rule("how", "{render|renders|rendered|return|returns|show|shows|display|displays}", lambda: "renders"),
    Rule("how", "{include|includes|included}", lambda: "includes"),
    Rule("how", "{extend|extends|extended|inherit from}", lambda: "extends"),
    Rule("how", "{use|uses|used}", lambda: "uses"),
    Rule("rendered", "engine? template", lambda *_: True),
    Rule("rendered", "{[html] (view|views) [file]|html file}", lambda: True, SLIGHT),
    Rule("request", "WHICH rendered {does|do} named how", lambda _, user, how: _templates(how, user), _IDIOM),
    Rule("request", "WHICH rendered {is|are|gets} how {by|for|in|at} named", lambda _, *use: _templates(*use), _IDIOM),
    Rule("request", "WHICH? {the}? template {for|of} named", lambda _, user: _templates("uses", user), _IDIOM),
    Rule("request", "WHICH? {the}? template THAT? how template_name", lambda _, *use: _template_users(*use), _IDIOM),
    Rule("request", "{who|what} how {the} template NAME", lambda how, _, name: _template_users(how, name), _IDIOM),
    Rule("request", "{who|what} how NAME", lambda how, name: _template_users(how, name) if is_template(name) else None),
    Rule("name", "{the}? NAME template", lambda name, _: Form(symbol=name), SLIGHT),
    Rule("template_name", "{the}? NAME template?", lambda name, _: name),
]

_INJECTION = [
    Rule(
        "request",
        f"{{what|which}} head? {{is|are|gets|get}} {{{_INJECTED} (into|in|to) [the constructor of]}} named",
        _injected,
        _IDIOM,
    ),
    Rule("request", "{what|which} head? {does|do} named {inject|(get|have) injected}", _injected, _IDIOM),
    Rule(
        "request",
        "WHICH? {the}? {(constructor|injected) dependencies (of|for)} named",
        partial(_injected, None),
        _IDIOM,
    ),
    Rule("gap", f"AUXILIARY? named {{{_INJECTED}}}", partial(relate, "injects"), PREFERRED),
    Rule("core", "{what (runs|happens) (in the background|as a background (job|task))}", lambda: _JOBS),
]

RULES = [*_WORDS, *_ACCESS, *_BEFORE_ROUTES, *_TEMPLATES, *_INJECTION]
