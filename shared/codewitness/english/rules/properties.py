"""What things have: members, bases, decorators, names, parameters and sizes."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import AllOf, Condition, Form, Has, Order, Property, Related, Test, Times
from codewitness.english.apply_modifiers import modified
from codewitness.english.combining import all_of, any_of, having, in_role, most, negated, relate, spread
from codewitness.english.conditions import IS_UNDERSCORED, decorated, holding, holding_any
from codewitness.english.costs import PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.marks import status
from codewitness.english.parser import Rule
from codewitness.english.parts import Joined, Modifier, Noun, Objects, Reach
from codewitness.english.rules.questions import whatever


def _measured(measure: Property, amount: Times) -> Has:
    return Has(measure, amount.test, amount.value)


def _between(low: int, high: int, measure: Property) -> AllOf:
    return AllOf((Has(measure, ">=", low), Has(measure, "<=", high)))


def _parameter(name: str) -> Has | None:
    return Has("parameters", "contains", name) if name.isidentifier() else None


def _parameter_type(name: str) -> Has:
    return Has("parameter_types", "contains", name.lstrip("*"))


def _comment(mark: str) -> Condition | None:
    """`TODO` is also written `Todo:`."""
    others = (f"{each}:" for each in (mark.title(), mark.lower()))
    return holding_any("|".join((mark, *others))) if mark.isupper() and mark.isalpha() else None


def _accepting(name: str) -> Has | None:
    return None if name.islower() else _parameter_type(name)


def _returning(name: str) -> Has | None:
    """The graph holds declared types, and not the values that are returned."""
    return None if name.lower() in ("none", "null", "nil", "true", "false") else Has("return_type", "=", name)


def _decorated(names: Objects) -> Condition | None:
    return spread(names, lambda form: decorated(form.symbol or ""))


def _joined(first: Form, joint: str, is_negated: bool | None, rest: Objects) -> Joined:
    return Joined("or" if joint == "or" else "both", (first, Joined("not", (rest,)) if is_negated else rest))


def _text(text_property: Property, test: Test, words: Objects) -> Condition | None:
    return spread(words, lambda form: Has(text_property, test, form.symbol), loosely=True)


def _name_pattern(test: Test, words: Objects) -> Condition | None:
    return _text("name", test, words) if test in ("starts_with", "ends_with") else None


def _as_role(holders: Objects, reach: Reach | None, before: tuple[Modifier, ...], noun: Noun) -> Condition | None:
    """`(has) X as a direct base`."""
    role = modified(noun.form, before, reach)
    return in_role(role, holders) if role else None


def _whose_things(form: Form, clause: Modifier) -> Condition | None:
    return having(form.having(clause)) if isinstance(clause, Condition) else None


_word = partial(Form, "code")
_ARGUMENTS = "(parameters|parameter|params|param|arguments|argument|args|arg)"
_AS = "{as [a|an|their|its|the|one of (their|its)]|for a|(in|among) (their|its|the)}"
_TAKE = "{take|takes|taking|receive|receives|accept|accepts|accepting|require|requires}"
_ACCEPT = "{take|takes|taking|accept|accepts|accepting}"
_SPAN = "{span|spans|spanning|(run|runs) [to]|running|(take|takes|taking) up|go|goes|occupy|occupies|cover|covers}"
_LACK = "((has|have) no|lack|lacks|(do|does) not have)"
_UNDERSCORE = "{[a] leading (underscore|underscores)|[an] underscore prefix}"
_OPTIONAL = ("docstring", "return_type")

_HAVING = [
    Rule("action", "HAVE possessions"),
    Rule("possessions", "possession"),
    Rule("possessions", "{both}? possession SAME_SENTENCE {and|as well as} possession", all_of, RARE),
    Rule("possessions", "possession {(and|but) no} possession", lambda had, lacked: all_of(had, negated(lacked))),
    Rule("action", "{lack|lacks|lacking|missing|without|omit|omits|(are|is) missing} possession", negated),
    Rule(
        "possession",
        "OWN? {a|an}? {explicit|dedicated}? {(version|implementation|override|definition) (of|for)}? objects",
        partial(spread, make=having),
        SLIGHT,
    ),
    Rule("possession", "act", cost=PREFERRED),
    Rule("possession", "CODE_VERB named", relate),
    Rule("possession", "{no|zero} possession", negated, SLIGHT),
    Rule("possession", "MOST things", lambda ascending, form: most(having(form), ascending)),
    Rule("possession", "role"),
    Rule("role", f"objects DEPTH_ADVERB? {_AS} before* NOUN {{list}}?", _as_role),
    Rule("possession", "{[a] [pointer] receiver [type|of|of type]} named", partial(relate, "defined_by")),
    Rule("whose", "{whose} head {is|are|include|includes} objects", lambda head, to: in_role(head.form, to)),
    Rule("whose", "{whose} things clause", _whose_things),
    Rule("whose", "{whose (body|bodies|code|implementation)} clause"),
]

_DECORATORS = [
    Rule("decorator_name", "{the|a|an}? ANY_NAME DECORATOR?", _word),
    Rule("decorator_name", "{the|a|an}? DECORATOR ANY_NAME", _word),
    Rule("decorator_names", "decorator_name"),
    Rule("decorator_names", "{both|either}? decorator_name JOINT negation? {with}? decorator_names", _joined, SLIGHT),
    Rule("negation", "{not}", lambda: True),
    Rule("decorators", "DECORATOR_AHEAD decorator_names", lambda _, names: _decorated(names), PREFERRED),
    Rule("action", "{use|uses|apply|applies|wear|wears|bear|bears|sport|get|gets} decorators"),
    Rule("action", "NEED decorators"),
    Rule("action", "{use|uses} {multiple inheritance}", lambda: Related("inherits", times=Times(">", 1))),
    Rule("action", "NEED dependency", lambda needed: relate("uses", needed.but(kind="code")), PREFERRED),
    Rule("possession", "dependency", lambda needed: relate("uses", needed.but(kind="code")), UNUSUAL),
    Rule(
        "possession",
        "decorators {(on|above|over) (it|them|top [of (it|them)]|(its|their|the) (def|definition|signature))|"
        "applied [to (it|them)]|attached}?",
    ),
    Rule("possession", "{dataclass}", lambda: decorated("dataclass"), PREFERRED),
    Rule("possession", "{a|an|any}? DECORATOR", lambda: Has("decorators")),
    Rule("participle", "DECORATED decorator_names", _decorated, PREFERRED),
    Rule(
        "participle",
        "{using|applying|bearing|wearing|under|behind|(guarded|protected|cached|preceded|topped) (by|with)|"
        "(sitting|sit|sits) (under|below|beneath)} decorators",
    ),
    Rule("participle", "{marked|declared|defined} {as}? ADJECTIVE"),
    Rule("gap", "AUXILIARY? decorators BE? {used|used on|on|decorate|decorates|wrap|wraps|appear|appears}"),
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
    Rule("action", "{contain|contains|containing|mention|mentions|mentioning|use|uses|start|starts|spawn} literal"),
    Rule("possession", "literal"),
    Rule("core", "{grep [for]|for}? literal modifier*", whatever, UNUSUAL),
    Rule("literal", "{the (text|string|word|literal)} ANY_NAME", holding),
    Rule("literal", "{a|an|any}? TEXT {comment|comments}?", _comment),
    Rule("literal", "{a|an|any}? CONSTRUCT"),
    Rule("literal", "TEXT {and|or} TEXT {comments}?", lambda *marks: any_of(*map(_comment, marks)), RARE),
    Rule(
        "action",
        "{return|returns|raise|raises|throw|throws|(respond|responds|abort) with} {a|an}? NUMBER {status|error}?",
        status,
    ),
    Rule("action", "WRITING subject", lambda texts, tables: all_of(relate("writes", tables), texts)),
    Rule("core", "{grep [for]} TEXT modifier*", lambda text, more: whatever(holding(text), more), PREFERRED),
    Rule("action", "{return|returns|returning} {a|an}? ANY_NAME", _returning, UNUSUAL),
    Rule("gap", "{is|gets} NAME {returned} {from}?", _returning),
    Rule("participle", "{named|called|by the name [of]} words", partial(_text, "name", "="), SLIGHT),
    Rule("participle", "{named|called|matching|like|named like} GLOB"),
    Rule("whose", "{whose (name|names) (match|matches)} GLOB"),
    Rule("participle", "{written in} LANGUAGE"),
    Rule("possession", "PATTERN text", _name_pattern),
    Rule("possession", "{a|an|any}? TEXT_PROPERTY", lambda name: Has(name) if name in _OPTIONAL else None),
    Rule("possession", "{a|an|the}? TEXT_PROPERTY THAT? PATTERN text", _text),
    Rule("possession", "{the}? {name} words", partial(_text, "name", "=")),
    Rule("possession", "{the}? {return type} ANY_NAME", partial(Has, "return_type", "=")),
    Rule("possession", "text {in (the|their|its)} TEXT_PROPERTY", lambda words, name: _text(name, "contains", words)),
    Rule("possession", _UNDERSCORE, lambda: IS_UNDERSCORED),
    Rule("whose", "{whose|where the} TEXT_PROPERTY PATTERN text", _text),
    Rule("whose", f"{{whose (name|names) {_LACK}}} {_UNDERSCORE}", lambda: negated(IS_UNDERSCORED), PREFERRED),
    Rule("whose", "{whose} TEXT_PROPERTY {do not|does not} PATTERN text", lambda *parts: negated(_text(*parts))),
]

_SIZES = [
    Rule("size", "amount MEASURE", lambda amount, measure: _measured(measure, amount)),
    Rule("size", "NUMBER MEASURE {long}? OR_MORE", lambda number, name, test: Has(name, test, number)),
    Rule("size", "{between} NUMBER {and} NUMBER MEASURE", _between),
    Rule("participle", "{of}? size {long}?"),
    Rule("participle", "size {in length}", cost=PREFERRED),
    Rule("action", f"{_SPAN}? size"),
    Rule("possession", "size"),
    Rule("action", f"{_TAKE} parameters"),
    # After `with`, an argument is one that a call passes, which the graph does not hold.
    Rule("action", f"{_TAKE} {{a|an|the}}? ANY_NAME {{argument|arg|kwarg}}", _parameter, SLIGHT),
    Rule("possession", "parameters"),
    Rule("possession", "MOST {fan in}", partial(Order, "used_by"), PREFERRED),
    Rule("possession", "MOST MEASURE", lambda ascending, measure: Order(measure, ascending)),
    Rule("possession", "{a|an}? MEASURE {of}? amount {lines}?", _measured),
    Rule("whose", "{whose} MEASURE {is}? amount {lines}?", _measured),
    Rule("parameters", "{a|an|the}? ANY_NAME {parameter|param}", _parameter, SLIGHT),
    Rule("parameters", "{a|an|the}? {parameter|param} {named|called}? ANY_NAME", _parameter, SLIGHT),
    Rule("parameters", f"{{a|an|any}}? {{{_ARGUMENTS} of type}} ANY_NAME", _parameter_type),
    Rule("action", f"{_ACCEPT} {{a|an}}? ANY_NAME {{as [a|an] {_ARGUMENTS}}}?", _accepting),
    Rule("possession", "MOST {code}", partial(Order, "lines"), PREFERRED),
    Rule("parameters", f"amount {{{_ARGUMENTS}}}", partial(_measured, "parameter_count")),
    Rule("parameters", "{[any] (parameters|params|arguments|args)}", lambda: Has("parameter_count", ">", 0)),
    Rule("parameters", f"{{no {_ARGUMENTS}}}", lambda: Has("parameter_count", "=", 0)),
    Rule("parameters", f"MOST {{{_ARGUMENTS}}}", partial(Order, "parameter_count")),
]

RULES = [*_HAVING, *_DECORATORS, *_TEXTS, *_SIZES]
