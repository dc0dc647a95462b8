"""What things have: members, bases, decorators, names, parameters and sizes."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import AllOf, Condition, Form, Has, Order, Property, Related, Test, Times
from codewitness.english.apply_modifiers import modified
from codewitness.english.costs import PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.lexicon import decorated
from codewitness.english.meanings import (
    Joined,
    Modifier,
    Noun,
    Objects,
    all_of,
    having,
    in_role,
    most,
    negated,
    relate,
    spread,
)
from codewitness.english.parser import Rule


def _measured(measure: Property, amount: Times) -> Has:
    return Has(measure, amount.test, amount.value)


def _amount_of(amount: Times, measure: Property) -> Has:
    return _measured(measure, amount)


def _between(low: int, high: int, measure: Property) -> AllOf:
    return AllOf((Has(measure, ">=", low), Has(measure, "<=", high)))


def _parameter(name: str) -> Has | None:
    return Has("parameters", "contains", name) if name.isidentifier() else None


def _returning(name: str) -> Has | None:
    """The graph holds declared types, and not the values that are returned."""
    return None if name.lower() in ("none", "null", "nil", "true", "false") else Has("return_type", "=", name)


def _decorated(names: Objects) -> Condition | None:
    return spread(names, lambda form: decorated(form.symbol or ""))


def _text(text_property: Property, test: Test, words: Objects) -> Condition | None:
    return spread(words, lambda form: Has(text_property, test, form.symbol), loosely=True)


def _name_pattern(test: Test, words: Objects) -> Condition | None:
    return _text("name", test, words) if test in ("starts_with", "ends_with") else None


def _as_role(holders: Objects, before: tuple[Modifier, ...], noun: Noun) -> Condition | None:
    """`(has) X as a direct base`."""
    role = modified(noun.form, before)
    return in_role(role, holders) if role else None


def _whose_things(form: Form, clause: Modifier) -> Condition | None:
    return having(form.having(clause)) if isinstance(clause, Condition) else None


def _whose_member(member: Form, clause: Modifier) -> Condition | None:
    if not isinstance(clause, Condition):
        return None
    return Related("defines", Form("function", where=(Has("name", "=", member.symbol), clause)))


def _inherits_as_is(members: Objects) -> Condition | None:
    return negated(spread(members, partial(Related, "defines"), loosely=True))


def _word(text: str) -> Form:
    return Form(symbol=text)


_ARGUMENTS = "(parameters|parameter|params|param|arguments|argument|args|arg)"
_GIVE = (
    "{count|counts|list|lists|listing|name|names|naming|declare|declares|declaring|use|uses|using|"
    "specify|specifies|take|takes}"
)
_TAKE = "{take|takes|taking|accept|accepts|accepting|require|requires}"
_AS_IS = (
    "{(instead of|rather than|without) (defining|overriding|redefining|implementing) (it|one|their own)|"
    "unchanged|as is}"
)
_SPAN = "{span|spans|spanning|(run|runs) [to]|running|(take|takes|taking) up|go|goes|occupy|occupies|cover|covers}"
_LACK = "((has|have) no|lack|lacks|(do|does) not have)"
_UNDERSCORE = "{[a] leading (underscore|underscores)|[an] underscore prefix}"
_UNDERSCORED = Has("name", "starts_with", "_")
_PUT = "{applied|used as a decorator|put|attached|placed|added}"

_HAVING = [
    Rule("action", "HAVE possessions"),
    Rule("possessions", "possession"),
    Rule("possessions", "{both}? possession SAME_SENTENCE {and|as well as} possession", all_of, RARE),
    Rule("action", "{lack|lacks|lacking|missing|without|omit|omits|(are|is) missing} possession", negated),
    Rule("action", f"{_GIVE} role"),
    Rule("action", "{say|says|write|writes|declare|declares|contain|contains|use|uses} CODE_VERB named", relate),
    Rule("action", f"{{inherit|inherits}} objects {_AS_IS}", _inherits_as_is),
    Rule(
        "possession",
        "OWN? {a|an}? {explicit|dedicated}? {(version|implementation|override|definition) (of|for)}? objects",
        lambda owned: spread(owned, having),
        SLIGHT,
    ),
    Rule("possession", "act", cost=PREFERRED),
    Rule("possession", "CODE_VERB named", relate),
    Rule("possession", "{no|zero} possession", negated, SLIGHT),
    Rule("possession", "MOST things", lambda ascending, form: most(having(form), ascending)),
    Rule("possession", "role"),
    Rule("role", "objects {directly}? {as [a|an|their|its|the|one of (their|its)]|for a} before* NOUN", _as_role),
    Rule(
        "role",
        "objects DEPTH_ADVERB? {(in|among) (their|its|the)} before* NOUN {list}?",
        lambda to, reach, before, noun: _as_role(to, (*before, reach or "nothing"), noun),
    ),
    Rule("possession", "{a|an}? named {[pointer] receiver}", partial(relate, "defined_by")),
    Rule("possession", "{[a] [pointer] receiver [type|of|of type]} named", partial(relate, "defined_by")),
    Rule("whose", "{whose [pointer] receiver [type] is} named", partial(relate, "defined_by")),
    Rule("whose", "{whose} head {is|are|include|includes} objects", lambda head, to: in_role(head.form, to)),
    Rule("whose", "{whose} things clause", _whose_things),
    Rule("whose", "{whose} name clause", _whose_member),
    Rule("whose", "{whose (body|bodies|code|implementation)} clause"),
]

_DECORATORS = [
    Rule("decorator_name", "{the|a|an}? ANY_NAME DECORATOR?", _word),
    Rule("decorator_name", "{the|a|an}? DECORATOR ANY_NAME", _word),
    Rule("decorator_names", "decorator_name"),
    Rule(
        "decorator_names",
        "{both}? decorator_name AND {with}? decorator_names",
        lambda *both: Joined("both", both),
        UNUSUAL,
    ),
    Rule(
        "decorator_names",
        "{either}? decorator_name {or} {with}? decorator_names",
        lambda *both: Joined("or", both),
        SLIGHT,
    ),
    Rule(
        "decorator_names",
        "decorator_name {but not|and not} {with}? decorator_names",
        lambda one, rest: Joined("both", (one, Joined("not", (rest,)))),
        UNUSUAL,
    ),
    Rule("decorators", "DECORATOR_AHEAD decorator_names", lambda _, names: _decorated(names), PREFERRED),
    Rule("action", "{use|uses|apply|applies|wear|wears|bear|bears|sport|get|gets} decorators"),
    Rule(
        "possession",
        "decorators {(on|above|over) (it|them|top [of (it|them)]|(its|their|the) (def|definition|signature))|"
        "applied [to (it|them)]|attached}?",
    ),
    Rule("possession", "{dataclass}", lambda: decorated("dataclass"), PREFERRED),
    Rule("possession", "{a|an|any}? DECORATOR", lambda: Has("decorators")),
    Rule("role", "decorator_names {as [a|their|its] decorator}", _decorated),
    Rule("participle", "DECORATED decorator_names", _decorated, PREFERRED),
    Rule(
        "participle",
        "{using|applying|bearing|wearing|under|behind|(guarded|protected|cached|preceded|topped) (by|with)|"
        "(sitting|sit|sits) (under|below|beneath)} decorators",
    ),
    Rule("participle", "{marked|declared|defined} {as}? ADJECTIVE"),
    Rule("gap", f"AUXILIARY? decorator_names BE? {_PUT} {{to|on}}? {{as a decorator}}?", _decorated),
    Rule("gap", "AUXILIARY? decorators BE? {used|used on|on|decorate|decorates|wrap|wraps|appear|appears}"),
    Rule("gap", "AUXILIARY? WE {decorate|annotate|mark|tag|wrap} {with|as|in} decorator_names", _decorated),
]

_TEXTS = [
    Rule("word", "{the word}? ANY_NAME", _word),
    Rule("words", "word"),
    Rule("words", "word {or|,} words", lambda *both: Joined("or", both)),
    Rule("text", "words"),
    Rule("text", "{[an|a] [single|leading] underscore|underscores}", lambda: _word("_"), PREFERRED),
    Rule("text", "{[a] double underscore|two underscores}", lambda: _word("__"), PREFERRED),
    Rule("action", "PATTERN text", _name_pattern),
    Rule(
        "action", "PATTERN text {in (the|their|its)} TEXT_PROPERTY", lambda test, words, name: _text(name, test, words)
    ),
    Rule("action", "{return|returns|returning} {a|an}? ANY_NAME", _returning, UNUSUAL),
    Rule("participle", "{named|called|by the name [of]} words", partial(_text, "name", "="), SLIGHT),
    Rule("participle", "{named|called|matching|like|named like} GLOB"),
    Rule("participle", "{written in} LANGUAGE"),
    Rule("possession", "PATTERN text", _name_pattern),
    Rule(
        "possession",
        "{a|an|any}? TEXT_PROPERTY",
        lambda name: Has(name) if name in ("docstring", "return_type") else None,
    ),
    Rule("possession", "{a|an|the}? TEXT_PROPERTY THAT? PATTERN text", _text),
    Rule("possession", "{the}? {name} words", partial(_text, "name", "=")),
    Rule("possession", "{the}? {return type} ANY_NAME", partial(Has, "return_type", "=")),
    Rule("possession", "text {in (the|their|its)} TEXT_PROPERTY", lambda words, name: _text(name, "contains", words)),
    Rule("possession", _UNDERSCORE, lambda: _UNDERSCORED),
    Rule("whose", "{whose|where the} TEXT_PROPERTY PATTERN text", _text),
    Rule("whose", f"{{whose (name|names) {_LACK}}} {_UNDERSCORE}", lambda: negated(_UNDERSCORED), PREFERRED),
    Rule("whose", "{whose} TEXT_PROPERTY {do not|does not} PATTERN text", lambda *parts: negated(_text(*parts))),
]

_SIZES = [
    Rule("participle", "amount {lines|line|loc|lines of code} {long}?", partial(_measured, "lines")),
    Rule("participle", "amount {(lines|loc) in length}", partial(_measured, "lines"), PREFERRED),
    Rule("participle", "{of|with}? NUMBER MEASURE {long}? OR_MORE", lambda number, name, test: Has(name, test, number)),
    Rule("participle", "{of} amount MEASURE", _amount_of),
    Rule("participle", "{between} NUMBER {and} NUMBER MEASURE {long}?", _between),
    Rule("action", f"{_SPAN} amount MEASURE", _amount_of),
    Rule("action", f"{_SPAN} MOST MEASURE", lambda ascending, measure: Order(measure, ascending)),
    Rule("action", "{exceed|exceeds|(go|goes|run|runs) past|top} NUMBER MEASURE", lambda n, name: Has(name, ">", n)),
    Rule("action", f"{_TAKE} parameters"),
    # After `with`, an argument is one that a call passes, which the graph does not hold.
    Rule("action", f"{_TAKE} {{a|an|the}}? ANY_NAME {{argument|arg|kwarg}}", _parameter, SLIGHT),
    Rule("possession", "parameters"),
    Rule("possession", "MOST MEASURE", lambda ascending, measure: Order(measure, ascending)),
    Rule("possession", "{the} SUPERLATIVE {body|bodies|definition|definitions|source}"),
    Rule("possession", "amount MEASURE", _amount_of),
    Rule("possession", "{a|an}? MEASURE {of}? amount {lines}?", _measured),
    Rule("possession", "{between} NUMBER {and} NUMBER MEASURE", _between),
    Rule("whose", "{whose} MEASURE {is}? amount {lines}?", _measured),
    Rule("whose", "{whose} MEASURE {exceeds} NUMBER {lines}?", lambda measure, number: Has(measure, ">", number)),
    Rule("parameters", "{a|an|the}? ANY_NAME {parameter|param}", _parameter, SLIGHT),
    Rule("parameters", "{a|an|the}? {parameter|param} {named|called}? ANY_NAME", _parameter, SLIGHT),
    Rule("parameters", f"amount {{{_ARGUMENTS}}}", partial(_measured, "parameter_count")),
    Rule("parameters", "{[any] (parameters|params|arguments|args)}", lambda: Has("parameter_count", ">", 0)),
    Rule("parameters", f"{{no {_ARGUMENTS}}}", lambda: Has("parameter_count", "=", 0)),
    Rule("parameters", f"MOST {{{_ARGUMENTS}}}", partial(Order, "parameter_count")),
]

RULES = [*_HAVING, *_DECORATORS, *_TEXTS, *_SIZES]
