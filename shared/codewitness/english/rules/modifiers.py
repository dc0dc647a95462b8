"""Depth, order and exclusions, and which phrase each modifier belongs to."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import Condition, Form, Has, Order
from codewitness.english.combining import any_of, being, having, most, negated, relate, spread, steps, without_holes
from codewitness.english.conditions import IS_DUNDER, IS_NESTED, IS_PRIVATE, IS_PUBLIC, IS_TEST, IS_TOP_LEVEL
from codewitness.english.costs import LAST_RESORT, PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.parser import Rule
from codewitness.english.parts import ANY_DEPTH, DIRECT, Grouping, Joined, Limit, Modifier, Noun, Objects, Owner, Reach
from codewitness.english.rules.verb_phrases import past
from codewitness.english.stand_ins import roles_of

_INCLUDED = (IS_TEST, IS_NESTED, IS_PRIVATE, IS_PUBLIC, IS_DUNDER, IS_TOP_LEVEL, Has("is_async"), Has("decorators"))


def _excluded(objects: Objects) -> Condition | None:
    return negated(spread(objects, lambda form: being(without_holes(form)), loosely=True))


def _restricted(objects: Objects) -> Condition | None:
    def one(form: Form) -> Condition | None:
        return relate("within", form) if form.symbol else being(without_holes(form))

    return spread(objects, one, loosely=True)


def _most_of(form: Form) -> Modifier | None:
    return most(having(form), ascending=False)


def _ranked(criterion: Modifier, is_ascending: bool | None) -> Modifier | None:
    if isinstance(criterion, Order):
        return Order(criterion.by, bool(is_ascending))
    return None if is_ascending else criterion


def _per_role(noun: Noun) -> Modifier | None:
    """`per controller`, or `per test class`."""
    is_role = noun.form.kind == "code" and roles_of(noun.form)
    is_class = is_role or (noun.form.kind == "class" and noun.form.where)
    return (Grouping("class"), Owner(noun.form.but(kind="class"))) if is_class else None


def _included(objects: Objects | Condition) -> Modifier | None:
    """`including the tests` changes nothing, since nothing is left out unasked."""
    if isinstance(objects, Condition):
        return _included(Form(where=(objects,)))
    if isinstance(objects, Joined):
        return "nothing" if all(_included(item) for item in objects.items) else None
    if not isinstance(objects, Form):
        return None
    form = without_holes(objects)
    if form.symbol:
        return "nothing" if form.symbol.endswith("/") or form.symbol in ("examples", "docs") else None
    is_placed = [getattr(each, "relation", None) for each in form.where] == ["within"]
    is_mere_kind = form.kind in ("method", "constructor", "function") or bool(form.where)
    is_included = all(each in _INCLUDED or getattr(each, "property", "") == "decorators" for each in form.where)
    return "nothing" if is_placed or (is_mere_kind and is_included) else None


_ONES = "{[the] ones|those|any|anything|everything|stuff|[the] (results|hits|matches)}"
_FAR = (
    "{deep|away|up|down|out|back|removed|upstream|downstream|upward|upwards|downward|downwards|above [it]|below [it]|"
    "from it|of (it|indirection|separation|depth|calls|callers|inheritance)}* {or (fewer|less)|max|maximum|"
    "at most|tops}?"
)
_AT_MOST = (
    "{[in|within|through|via|at] (at most|up to|no more than|[a] (max|maximum) [of])|within|to|out to|down to|"
    "with a (limit|cap|maximum|max|depth|radius|bound) of|in|through|via|for|limited to|limit [it] to|limit|<=|up|"
    "down|back|at|over|across|no (further|farther|deeper) than|as (far|deep) as}?"
)
_UP_TO = _AT_MOST + " {one or|1 or}? NUMBER {or (fewer|less)}?"
_LEVELS = "(depth|depths|level|levels|distance)"
_ANY_DEPTH = (
    f"{{[at|to|of|on|across] (any|every|all|whatever|unlimited|arbitrary) {_LEVELS}|regardless of depth|and so on|"
    "all the way [up|down] [the (chain|tree|hierarchy|stack)|to the (top|root|bottom)]|"
    "(up|down) the [whole|entire] (chain|tree|hierarchy)|[the] (whole|full|entire) (tree|chain|hierarchy)|"
    "(however|no matter how) (deep|deeply|far|indirect|indirectly|distant|distantly|remote|remotely) [down|up|removed]|"
    "(however|no matter how|regardless of how) many (levels|hops|steps|calls) [down|up|deep|away]|"
    "(through|via) any (chain|path|number of (calls|levels|steps))|at some (level|depth)|near or far|"
    "[the] (whole|entire) family|"
    "not (just|only) [the] (direct|immediate) [ones|callers|subclasses|children|parent|parents|base|bases]|"
    "not (just|only) (directly|the (parent|children|first level))|(at|of|in) (any|every|all) (generation|generations)|"
    "(up|down) to the (top|root|bottom|leaves)|"
    "[directly] or (through|via) (other|another|intermediate|an intermediate|a|its|their) "
    "(class|classes|subclass|subclasses|function|functions|calls|parent|base)}"
)
_ONE_BETWEEN = (
    "{[[either] directly] [or] (through|via|with) [at most|up to] (one|1|a single) [other|intermediate] "
    "(function|call|caller|helper|wrapper|intermediary|intermediate) [in between]}"
)
_DEPTH_OF = (
    "{to|up to|at|with|within|down to|(limit|limited|cap|capped) [it] (to|at)|out to}? {a|the}? {max|maximum}? "
    "{call}? {depth|level|distance}"
)


_DEPTH = [
    Rule("reach", "DEPTH_ADVERB"),
    Rule(
        "reach",
        "{the}? DEPTH_ADJECTIVE {ones|calls|callers|subclasses|children|imports|parents|bases|closure}?",
        cost=SLIGHT,
    ),
    Rule(
        "reach",
        "{going|go|back|looking|searching|following (calls|them|it)|stopping|stop|capped|cut off|ending} "
        "{back|up|down|out|after}? reach",
        cost=SLIGHT,
    ),
    Rule(
        "reach",
        "{do not|no need to} {(go|follow|chase) [any] (deeper|further|transitive|transitively)|recurse}",
        lambda: DIRECT,
        PREFERRED,
    ),
    Rule("reach", _ANY_DEPTH, lambda: ANY_DEPTH),
    Rule("reach", _ONE_BETWEEN, lambda: Reach(2)),
    Rule("reach", f"{_UP_TO} STEPS {_FAR}", steps),
    Rule("reach", f"{_UP_TO} CALL_STEPS {_FAR}", partial(steps, in_calls=True), PREFERRED),
    Rule("reach", f"{_AT_MOST} NUMBER {{deep|up|down}}", steps),
    Rule("reach", f"{_DEPTH_OF} {{of|=|<=|limit [of]|up to|at most|[of] (1|one) to}}? NUMBER {{or less|max}}?", steps),
    Rule("reach", f"{{[at] exactly}} NUMBER STEPS {_FAR}", lambda n: Reach(n, n - 1) if n else None, PREFERRED),
    Rule("reach", "OMITTING {the}? DEEPER", lambda: DIRECT),
    Rule("reach", "INCLUDING {the|all}? DEEPER", lambda: ANY_DEPTH, SLIGHT),
    Rule("reach", "DEEPER {included|too|as well|count}", lambda: ANY_DEPTH),
    Rule("reach", "OMITTING {the}? KIN", lambda: Reach(1, is_of_kin=True)),
    Rule("reach", "KIN {included|too|as well|count}", lambda: Reach("any", is_of_kin=True)),
]

_ORDER = [
    Rule("ranking", "RANKED_BY {the|their}? criterion DIRECTION?", _ranked),
    Rule("ranking", "{in|counting} MEASURE", Order),
    Rule("ranking", "SUPERLATIVE {first}"),
    Rule("ranking", "{top|limit|limit to|first|the top|the first} NUMBER {results|rows}?", Limit),
    Rule("ranking", "{the}? {top}? NUMBER SUPERLATIVE", lambda number, order: (Limit(number), order), SLIGHT),
    Rule("criterion", "MEASURE", Order),
    Rule("criterion", "{number of|count of|how many} things", _most_of),
    Rule("criterion", "things {count}", _most_of),
    Rule("criterion", "things", lambda form: _most_of(form) if form.where else None, RARE),
]

_EXCLUSIONS = [
    Rule("exclusion", "EXCEPT objects", _excluded),
    Rule("exclusion", "EXCEPT TESTS", lambda: negated(IS_TEST), PREFERRED),
    Rule("exclusion", f"OMITTING {_ONES}? THAT? BE? participle", negated, SLIGHT),
    Rule("exclusion", f"EXCEPT {_ONES} THAT clause", negated, SLIGHT),
    Rule("exclusion", "OMITTING {the|any}? adjective {ones|stuff}?", negated, SLIGHT),
    Rule("exclusion", "NO objects", _excluded, RARE),
    Rule("exclusion", "{no} possession", negated, RARE),
    Rule(
        "exclusion",
        "{with}? objects "
        "{[are|is] (excluded|left out|filtered out|ignored|omitted|skipped|not (included|counted|needed|wanted|"
        "relevant)|irrelevant)|aside|(do|does) not (count|matter|interest me)}",
        _excluded,
    ),
    Rule("exclusion", "{leave|leaving|keep|keeping|set|setting|put|putting} objects {out|aside} {of it}?", _excluded),
    Rule("exclusion", "OMITTING absent_anyway", lambda _: "nothing", PREFERRED),
    Rule("absent_anyway", "INHERITED", lambda: True),
    Rule("absent_anyway", "{the|any|anything|from|calls (to|into)|anything (from|in) [the]}? OUTSIDERS", lambda: True),
    Rule("absent_anyway", "{the|any}? OUTSIDERS {and|or|,|nor} absent_anyway"),
    Rule("exclusion", "INCLUDING INHERITED", lambda: "with inherited", PREFERRED),
    Rule("exclusion", "{including|include|counting} objects", _included),
    Rule("exclusion", "{including|include|counting|and} {the|any}? adjective {ones}?", _included, UNUSUAL),
    Rule("exclusion", f"{{including|include|counting}} {_ONES}? place", lambda _: "nothing", SLIGHT),
    Rule("exclusion", "adjective {[ones] included|ones (too|as well|also|count)}", _included, PREFERRED),
    Rule("exclusion", "objects {included|count}", _included, SLIGHT),
    Rule("exclusion", "{including|include|counting|plus} named {itself}", lambda _: "itself too", PREFERRED),
    Rule("restriction", "RESTRICT {it|this|that|the search|results|down|yourself}* {to} objects", _restricted),
    Rule("only", "{only|just} objects", _restricted, UNUSUAL),
    Rule("only", "objects {only|alone}", _restricted, UNUSUAL),
]

# A phrase inside another takes its first modifier. A later one more likely belongs to the thing asked for.
_ATTACHMENT = [
    Rule("inner_modifier", "{of|for|to} objects", Owner),
    Rule("inner_modifier", "participle"),
    Rule("inner_modifier", "{with|having} possessions"),
    Rule("inner_modifier", "{without} possession", negated),
    Rule("inner_modifier", "THAT clauses"),
    Rule("inner_modifier", "THAT gap"),
    Rule("inner_modifier", "gap", cost=SLIGHT),
    Rule("inner_modifier", "whose"),
    Rule("later_modifier", "THAT clauses"),
    Rule("inner_modifiers", "inner_modifier later_modifier*", lambda first, later: (first, *later)),
    Rule("modifier", "{but|yet|while|though|and then|plus}? said", cost=SLIGHT),
    Rule("modifier", "{and} SAME_QUESTION said", cost=SLIGHT),
    Rule("modifier", "{of|for|to|on|into} objects", Owner),
    Rule("modifier", "THAT? BE {on|for} subject_named", Owner, UNUSUAL),
    Rule("modifier", "THAT? BE? {needed|used|required}? ABOUT TOPIC", cost=SLIGHT),
    Rule("modifier", "{from|starting (from|at|with)} named", Owner, RARE),
    Rule("modifier", "{common to|shared by|shared between} several", lambda some: Owner(Joined("both", some.items))),
    Rule("modifier", "{and|but}? reach"),
    Rule("modifier", "ranking"),
    Rule("modifier", "{over|via|through|using|by} TRANSPORT", partial(Has, "via", "=")),
    Rule("modifier", "{for the} NUMBER GROUP {with the most}", lambda number, per: (Limit(number), Grouping(per))),
    Rule("modifier", "BE? PER grouping"),
    Rule("grouping", "GROUP", Grouping),
    Rule("grouping", "bare_head", _per_role, SLIGHT),
    Rule("modifier", "{and|but}? exclusion"),
    Rule("modifier", "EXISTING", lambda: "nothing", SLIGHT),
    Rule("said", "THAT? clause"),
    Rule("said", "DEPTH_ADVERB? VERBED objects", past, LAST_RESORT),
    Rule("said", "participle"),
    Rule("said", "NOT participle", negated),
    Rule("said", "participle {or} either_state", any_of),
    Rule("said", "{that|which|where|(in|from|by|on|to|upon) which|whom}? gap"),
    Rule("said", "whose"),
    Rule("said", "{unless|except (if|when|where)} {they|it} clause", negated, SLIGHT),
    Rule("said", "adjective", cost=RARE),
    Rule("said", "restriction"),
    Rule("said", "{the}? adjective {ones}"),
]

RULES = [*_DEPTH, *_ORDER, *_EXCLUSIONS, *_ATTACHMENT]
