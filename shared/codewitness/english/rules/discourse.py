"""What stands around the core of a question: courtesies, preambles, afterthoughts and follow-ups."""

from __future__ import annotations

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from codewitness.analyses.query.form import ANYTHING, MEANINGS, Condition, Form, Is, Related, Relation, parts_of
from codewitness.english.combining import related, replaced
from codewitness.english.costs import LAST_RESORT, RARE, SLIGHT, UNUSUAL
from codewitness.english.kinds import KINSHIP
from codewitness.english.parser import Rule
from codewitness.english.parts import Asked, Claim, Grouping, Modifier, Noun, Owner, Reach, Request
from codewitness.english.rules.questions import group
from codewitness.english.rules.requests import narrowed, request_for
from codewitness.english.stand_ins import HOLE, IT, THIS, THOSE

_UNSAID = (HOLE, IT, THIS)
_SENSES: dict[Relation, tuple[Relation, ...]] = {
    "uses": ("calls", "imports", "instantiates", "inherits"),
    "used_by": ("called_by", "imported_by"),
    "calls": ("instantiates",),
    "inherits": ("implements",),
    "implements": ("inherits", "overrides"),
}
_IS_A_SUBCLASS = Related("inherits", HOLE, "any")
_SAME_IN_EFFECT: dict[Relation, Relation] = {
    "implements": "overrides",
    "inherits": "implements",
    "inherited_by": "implemented_by",
    "used_by": "imported_by",
    "imported_by": "used_by",
    "uses": "calls",
}


class Context(Struct, frozen=True):
    """Words that ask nothing, with the names that a pronoun may stand for."""

    names: tuple[Form, ...] = ()
    is_topic: bool = False
    """A name that is set before the question, as in `save: who calls it?`, must have a part in it."""


Aside = Modifier | Noun | Request | Context


def _topic(form: Form) -> Context | None:
    return None if form in _UNSAID else Context((form,), is_topic=True)


def _question(openings: tuple[Aside, ...], core: Asked, sequels: tuple[Aside, ...]) -> Asked | None:
    asked: Asked | None = core
    for aside in (*sequels, *openings):
        asked = asked and _followed_by(asked, aside)
    if isinstance(asked, Noun):
        form = _with_agent(_without_echoes(asked.form))
        if form.per:
            # `For each class, its longest method`.
            form = form.without(Related("within", IT))
        asked = replace(asked, form=form)
    contexts = [aside for aside in (*openings, *sequels) if isinstance(aside, Context)]
    mentioned = list(dict.fromkeys(name for context in contexts for name in context.names))
    whole = asked and _with_antecedent(asked, mentioned)
    return None if whole == asked and any(context.is_topic for context in contexts) else whole


def _without_echoes(form: Form) -> Form:
    """`which parent does X extend` names its relation twice, and `in a subclass` adds nothing to `overrides`."""
    links = form.links()
    stated = {link.relation: link for link in links if HOLE not in parts_of(link)}
    is_overriding = bool(stated.keys() & {"overrides", "implements"})
    changes: dict[Condition, Condition | None] = {}
    for link in links:
        echoed = stated.get(link.relation) or stated.get(_SAME_IN_EFFECT.get(link.relation, link.relation))
        if link.to == HOLE and echoed:
            keeps_its_depth = link.depth != "any" and (link.depth != 1 or echoed.depth == "any")
            changes |= {link: None, echoed: echoed.but(depth=link.depth) if keeps_its_depth else echoed}
        elif is_overriding and _IS_A_SUBCLASS in (link, *link.to.where):
            changes[link] = None
    return form.but(where=tuple(filter(None, (changes.get(each, each) for each in form.where))))


def _with_agent(form: Form) -> Form:
    """In `inside f, which functions are called`, the place says who calls, and not where the functions are."""
    links = form.links()
    for act, place in pairwise(links):
        is_open = act.to in (ANYTHING, HOLE) and MEANINGS[act.relation].backwards and act.relation not in KINSHIP
        if is_open and place.relation == "within":
            where = (act.but(to=place.to) if each is act else each for each in form.where if each is not place)
            return form.but(where=tuple(where))
    return form


def _followed_by(asked: Asked, aside: Aside) -> Asked | None:
    if isinstance(aside, Context):
        return asked
    if isinstance(asked, Claim):
        return None
    if not isinstance(aside, Noun | Request):
        if isinstance(asked, Request):
            return narrowed(asked, aside)
        return None if asked.form.symbol else group(asked, aside)
    if isinstance(asked, Noun) and isinstance(aside, Noun):
        if asked.form.symbol is None and (joined := _second_question(asked, aside.form)):
            return joined
        # `Find X and list its callers`: the first part only brings X into view.
        if asked.form.symbol and asked.is_plural and any(part in _UNSAID for part in parts_of(aside.form)):
            return _with_antecedent(aside, [asked.form])
    subject = _explained(asked)
    is_same = subject and _explained(aside) in (subject, *_UNSAID)
    return request_for("explain", subject) if is_same else None


def _explained(asked: Noun | Request) -> Form | None:
    """The symbol asked about, if to explain it gives the whole answer."""
    match asked:
        case Request("explain" | "source" | "tests", ((_, Form() as symbol),), Form(where=())):
            return symbol
        case Noun(Form(symbol=str(), order=None) as symbol):
            return symbol
        case Noun(Form("code" | "function", None, (Related(relation, to, 1, None),), None, None, None)):
            return to if relation in ("calls", "called_by", "uses") and to.symbol else None
    return None


def _second_question(first: Noun, second: Form) -> Noun | None:
    """It may go a step further (`and who calls those?`), or say the same again (`show the callers`)."""
    if not second.where and second.symbol is None:
        return _of_kind(first, second)
    again, *more = _without_echoes(second).where or (None,)
    if not isinstance(again, Related):
        return None
    links = [each for each in first.form.links() if _is_same_relation(each, again)]
    if not links:
        return None
    link = links[0]
    if again.to in (*_UNSAID, link.to):
        restated = _restated(first.form, link, again)
        kind = first.form.kind if second.kind in ("code", "type") else second.kind
        return group(Noun(second.but(kind=kind, where=restated)), *more)
    return None if more else _one_step_further(first, link, again)


def _restated(form: Form, link: Related, again: Related) -> tuple[Condition, ...]:
    depth = link.depth if again.depth == related(again.relation).depth else again.depth
    return tuple(link.but(relation=again.relation, depth=depth) if each is link else each for each in form.where)


def _one_step_further(first: Noun, link: Related, again: Related) -> Noun | None:
    is_of_those = again.to == THOSE or again.to.where in [(link.but(to=end),) for end in (link.to, *_UNSAID)]
    if not is_of_those or again.relation == "instantiates":
        return None
    return group(first, Reach("any" if link.depth == "any" or again.depth == "any" else link.depth + 1))


def _of_kind(first: Noun, kind: Form) -> Noun | None:
    """`list the methods` says what the rows are."""
    if kind.order or kind.limit or not first.form.where:
        return None
    if kind.count:
        return group(first, "count") if kind.kind in ("code", first.form.kind) else None
    if kind.kind in ("code", "symbol", "definition") or (kind.kind, first.form.kind) == ("function", "method"):
        return first
    if kind.kind == "method" and first.form.links("overrides"):
        return Noun(first.form.but(kind="method"))
    return group(first, Is(kind))


def _is_same_relation(first: Related, second: Related) -> bool:
    """`Is X used? Who calls it?` narrows the first verb."""
    return second.relation in (first.relation, *_SENSES.get(first.relation, ()))


def _with_antecedent(asked: Asked, mentioned: list[Form]) -> Asked | None:
    """Put the one name in view where a pronoun stands, or where a noun still lacks its owner."""
    if isinstance(asked, Request):
        if not any(value in _UNSAID for _, value in asked.arguments):
            return asked
        if len(mentioned) != 1:
            return None
        return replace(asked, arguments=tuple((key, mentioned[0] if v in _UNSAID else v) for key, v in asked.arguments))
    if isinstance(asked, Claim):
        form = _resolved(asked.form, mentioned)
        subject = form.where[0] if form else None
        return Claim(subject.form, form.where[1:]) if form and isinstance(subject, Is) else None
    if len(mentioned) == 1 and not _names_in(asked.form):
        # `I am reading Cart. What methods are there?`
        return group(asked, Owner(mentioned[0]))
    form = _resolved(asked.form, mentioned)
    return replace(asked, form=form) if form else None


def _names_in(form: Form) -> list[Form]:
    return [part for part in parts_of(form) if isinstance(part, Form) and part.symbol]


def _resolved(form: Form, mentioned: list[Form]) -> Form | None:
    named = _names_in(form)
    open_ends = [part for part in named if part.but(where=()) in (*_UNSAID, THOSE)]
    if not open_ends:
        return form
    candidates = mentioned
    if not mentioned and open_ends == [IT]:
        candidates = list(dict.fromkeys(part for part in named if part != IT))
    if len(candidates) != 1 or THOSE in open_ends or (mentioned and len(open_ends) > 1):
        return None
    for pronoun in _UNSAID:
        form = replaced(form, pronoun, candidates[0])
    distinct = form.but(where=()).having(*form.where)
    # With no preamble, `it` may only repeat: `who calls X, as in calls it directly`.
    return distinct if mentioned or distinct != form or candidates[0].kind == "table" else None


def _no_claim(core: Asked) -> Noun | Request | None:
    return None if isinstance(core, Claim) else core


_BREAK = "{.|?|,|-|;|:|!|\\(}"
_IF_SO = "{and|or}? {if (so|yes|it is|it does|there are|they do|any)}?"
_THEN = "{.|?|,|-|;|:|!|\\(|and|if (so|yes)}"
_REGARDING = "{for|regarding|about|re|given|take|consider|concerning|as for|looking at|starting (from|at|with)|with|on}"
_THEM = (
    "{them|them all|those|these|it|each [one]|all|everything|which [ones]|where|who|[the|their] (names|list|locations)}"
)
_COLUMNS = (
    "{(file|files|paths|path) and (line|lines|line numbers|line number)|line numbers|line number|locations|file paths|"
    "file names|paths|line counts|lengths|[http] (verb|verbs)|http (method|methods)|"
    "where (they|each) (are|is|live|lives) [defined]}"
)
_OF_THEM = (
    "{(which|what) (of (them|those|these)|ones)|of (them|those|these) which [ones]|(do|are) any of (them|those|these)}"
)
_COUNT_THEM = (
    "{how many [are there|of them]|count [them]|(give me|i (need|want)) [a|the] (count|number)|(a|the) (count|number)}"
)

RULES = [
    Rule("question", "opening* core sequel*", _question),
    Rule("opening", "LEAD", Context),
    Rule("opening", "MOTIVE", Context, LAST_RESORT),
    Rule("opening", f"{_REGARDING} named", _topic, RARE),
    Rule("opening", "PER GROUP place?", lambda per, place: (Grouping(per), place or "nothing")),
    Rule("opening", "place", cost=UNUSUAL),
    Rule("opening", "exclusion", cost=UNUSUAL),
    Rule("opening", "reach", cost=UNUSUAL),
    Rule("opening", "ranking", cost=UNUSUAL),
    Rule("opening", "{if|when|suppose|say} named {changes|changed|breaks|broke|goes away|went away}", _topic, UNUSUAL),
    Rule("sequel", "REASON", Context, LAST_RESORT),
    Rule("sequel", f"{_IF_SO} LEAD {_THEM} {{out}}?", Context, UNUSUAL),
    Rule("sequel", f"{_BREAK} {_IF_SO} LEAD", Context, UNUSUAL),
    Rule("sequel", f"{{with|and|including|plus|along with}} {{their|the|its}}? {_COLUMNS}", Context, UNUSUAL),
    Rule(
        "sequel",
        "{(file|path) and line [number]|names|[the] (names|list) (is|are) (fine|enough)|or not}",
        Context,
        UNUSUAL,
    ),
    Rule("sequel", "WHICH NOUN {make|makes|contain|contains|hold|holds} {them|those|(those|these|the) calls}"),
    Rule("sequel", "{in turn|or is it (dead|unused|dead code)}", Context),
    Rule("sequel", f"{_IF_SO} {_COUNT_THEM}", lambda: "count", UNUSUAL),
    Rule("sequel", f"{_THEN} {_IF_SO} LEAD* core", _no_claim, UNUSUAL),
    Rule("sequel", f"{_IF_SO} LEAD* {_OF_THEM} modifier modifier*", lambda *modifiers: modifiers, SLIGHT),
    Rule(
        "sequel", "{and}? {how many of (them|those|these)} modifier modifier*", lambda *more: (*more, "count"), SLIGHT
    ),
    Rule("sequel", "{and|but}? exclusion", cost=UNUSUAL),
    Rule("sequel", "{and}? LEAD ranking", cost=UNUSUAL),
    Rule("sequel", f"{_BREAK} LEAD said", cost=RARE),
    Rule("sequel", f"{_BREAK} {{but|and}}? LEAD? only", cost=SLIGHT),
]
