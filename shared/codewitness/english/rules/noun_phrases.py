"""What a question is about: a named symbol, or a kind of thing with what stands before and after it."""

from __future__ import annotations

from functools import partial
from typing import Literal

from msgspec.structs import replace

from codewitness.analyses.query.form import SORTS, Form, Has, Is, Related, Times, parts_of
from codewitness.english.apply_modifiers import either_kind, modified
from codewitness.english.combining import any_of, negated, steps
from codewitness.english.conditions import IS_TEST, TESTS, decorated
from codewitness.english.costs import LAST_RESORT, PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.lexicon import CALL_SITES
from codewitness.english.parser import Rule
from codewitness.english.parts import Counted, Every, Joined, Limit, Modifier, Noun, Objects, Owner
from codewitness.english.stand_ins import (
    EACH_OTHER,
    HOLE,
    IS_INTERNAL,
    IT,
    ITSELF,
    THIS,
    THOSE,
    described_as,
    in_the_role,
    roles_of,
    topic_in,
)

Before = tuple[Modifier, ...]
"""What stands before a noun."""

_KIND_OF_ROLE = {"model": "class", "entity": "class", "component": "function"}
_MAY_BE_OUTSIDE = ("code", "symbol", "function", "method", "class", "type", "module")


def _name(name: str) -> Form:
    return Form(symbol=name)


def _labelled_by(is_outside: bool, name: str, noun: Noun | None = None) -> Form | None:
    form = _labelled(name, noun) if noun else _name(name)
    return form and form.but(kind="external") if is_outside else form


def _folder(name: str) -> Form:
    return Form(symbol=name.rstrip("/") + "/")


def _labelled(name: str, noun: Noun) -> Form | None:
    """`the save method`. Only a noun in the singular can say what a name is."""
    form = noun.form
    if noun.is_plural or form.count:
        return None
    if form.kind == "code":
        roles = roles_of(form)
        kind = "definition" if name.isalpha() and name.islower() else "code"
        return Form(_KIND_OF_ROLE.get(roles[0], kind), name) if roles else None
    if HOLE in parts_of(form):
        return Form("type", name) if form.kind == "type" else None
    if form.kind in ("folder", "package") or (form.kind == "route" and roles_of(form)):
        return None
    return Form("code" if form.kind in ("symbol", "definition", "field", "external") else form.kind, name)


def _loosely_labelled(name: str) -> Form:
    """An everyday word, as in `the app factory`, is not taken for a variable."""
    return Form("function" if name.isalpha() and name.islower() else "code", name)


def _labelled_member(owner: str, name: str, noun: Noun) -> Form | None:
    return _labelled(f"{owner}.{name}", noun) if owner[0].isupper() or name[0].isupper() else None


def _inside(member: Form, holder: Form) -> Form | None:
    return None if member.where or member in (IT, THIS) else member.having(Related("within", holder))


def _head(before: Before, noun: Noun, owner: Form | None = None) -> Noun | None:
    form = modified(noun.form, Owner(owner) if owner else None, before)
    return Noun(form, noun.is_plural, has_determiner=bool(owner or before)) if form else None


def _possessed(owner: Form, before: Before, noun: Noun) -> Noun | None:
    """`save's calls` may be those that it makes or those that it gets."""
    return None if noun.form == CALL_SITES else _head(before, noun, owner)


def _compound(before: Before, owner: Form, between: Before, noun: Noun) -> Noun | None:
    """`Cart methods` and `save callers`. `Cart method` more likely names a method."""
    is_plain = noun.is_plural or between or (HOLE in parts_of(noun.form) and not noun.form.count)
    return _head(before + between, noun, owner) if is_plain else None


def _compound_of_any_name(before: Before, owner: Form, between: Before, noun: Noun) -> Noun | None:
    """An ordinary word describes (`error classes`), unless the noun needs an owner (`save callers`).

    A `chat client` is no user of `chat`.
    """
    needs_owner = HOLE in parts_of(noun.form) and (noun.is_plural or Related("uses", HOLE) not in noun.form.where)
    is_owner = owner.kind != "code" or (owner.symbol or "").endswith("/") or needs_owner
    return _compound(before, owner, between, noun) if is_owner else None


def _any_named(before: Before, name: str, noun: Noun) -> Noun | None:
    """`a save method` is any method of that name."""
    is_member = set(SORTS[noun.form.kind].labels) <= {"Class", "Function", "Variable"}
    if HOLE in parts_of(noun.form) or not name.isidentifier() or not is_member:
        return None
    return _determined(_head(before, Noun(noun.form.having(Has("name", "=", name)), noun.is_plural)))


def _all_named(before: Before, name: str, noun: Noun) -> Noun | None:
    """`the save methods` have that name, but `the Model classes` have that role."""
    if noun == Noun(Form("class")) and name[0].isupper():
        return _head(before, Noun(Form("class", where=(described_as(name),))))
    return _any_named(before, name, noun) if noun.is_plural else None


def _outside(noun: Noun) -> Noun | None:
    """`external functions` are not the project's functions, but externals."""
    externals = Noun(noun.form.but(kind="external", count=None), noun.is_plural)
    return externals if noun.form.kind in _MAY_BE_OUTSIDE else None


def _described(word: str, noun: Noun | None = None) -> Noun | None:
    if noun is None:
        return Noun(in_the_role(word)) if word.endswith("s") else None
    is_code = noun.form.kind in (*_MAY_BE_OUTSIDE, "field", "variable", "constant", "definition")
    return Noun(noun.form.having(described_as(word))) if is_code and not roles_of(noun.form) else None


def _on_topic(topic: Has, noun: Noun) -> Noun | None:
    """`mail env vars`, `gorm models` or `article validators`."""
    is_listed = noun.is_plural or noun.form.kind == "package"
    return _head((topic,), noun) if is_listed and len(topic_in(topic).split()) <= 2 else None


def _both_adjectives(one: Modifier, other: Modifier) -> Modifier | None:
    """No route is both, so `POST and PUT routes` are those of either."""
    if isinstance(one, Has) and isinstance(other, Has) and (one.property, one.test) == (other.property, "="):
        return any_of(one, other)
    return "nothing" if negated(one) == other else (one, other)


def _determined(head: Noun | None) -> Noun | None:
    return head and replace(head, has_determiner=True)


def _form_of(head: Noun, modifiers: Before | None = None) -> Form | None:
    return modified(head.form, modifiers)


def _things(head: Noun, modifiers: Before | None = None) -> Form | None:
    """With no article, a noun in the singular is a name, as in `who calls route`."""
    is_phrase = head.is_plural or head.has_determiner or head.form == Form(where=head.form.where)
    is_bare_role = roles_of(head.form) and not (head.is_plural or head.has_determiner)
    return _form_of(head, modifiers) if is_phrase and not is_bare_role else None


def _none_of(form: Objects | None) -> Joined | None:
    return Joined("not", (form,)) if form else None


def _is_mixed(*items: Objects) -> bool:
    """A bare kind is never listed beside a name: `in cart.py, not methods` says two things."""
    forms = [item for item in items if isinstance(item, Form)]
    return any(form.symbol for form in forms) and any(not form.symbol and not form.where for form in forms)


def _listed(by: Literal["and", "both", "or"], first: tuple[Objects, ...], last: Objects) -> Joined | None:
    """After `and`, a bare `what` begins another question."""
    return None if last == Form() or _is_mixed(*first, last) else Joined(by, (*first, last))


def _chained(first: Objects, by: Literal["and", "or"], rest: Joined) -> Joined | None:
    """`A or B or C`."""
    return _listed(by, (first, *rest.items[:-1]), rest.items[-1]) if rest.by == by else None


def _with_family(root: Form, before: Before, noun: Noun) -> Joined | None:
    """`Item and its subclasses`. With other nouns, as in `and its callers`, a second question begins."""
    is_below = noun.form.links("inherits", "overrides")
    family = _head(before, noun, root) if is_below else None
    return Joined("or", (root, family.form)) if family else None


def _but_not(wanted: Objects, unwanted: Objects) -> Joined | None:
    """In `callers of X, not tests`, it is the callers that are no tests."""
    is_apart = _is_mixed(wanted, unwanted) or (isinstance(unwanted, Form) and unwanted.where == (IS_TEST,))
    return None if is_apart else Joined("both", (wanted, Joined("not", (unwanted,))))


_LOOSE_LABEL = "{document|operator|utility|util|hook|macro|builtin|callback|factory|setting|flag|page}"
_HELD = "{of|on|in|from|inside|under|(defined|declared) (in|on)|that (is in|lives in)}"
_AGAIN = "{from|by|in|of|to|on|with|under}?"
_TRAIT = "{public|private|abstract|static|async|internal|helper|utility|base|free|top level|exported|unexported|nested}"
_ALL_OF = "{all|all of|any of|each of|every one of}?"
_BUT_NOT = "{but not|and not|but never|and never|, not|yet not|yet never|without|but no|and no|though not|minus}"
_OTHERS = "{those|them|these|they|(each|any|all) of (those|them|these)}"

_NAMES = [
    Rule("name", "NAME", _name),
    Rule("name", "{the} NAME", _name, SLIGHT),
    Rule("name", "label NAME", _labelled_by, RARE),
    Rule("name", "label NAME NOUN", _labelled_by),
    Rule("name", "label NOUN {named|called}? NAME", lambda out, noun, name: _labelled_by(out, name, noun), SLIGHT),
    Rule("name", "label NAME PACKAGE", lambda _, name: _name(name)),
    Rule("name", "label PACKAGE NAME", lambda _, name: _name(name)),
    Rule("name", "{the}? NAME FOLDER", _folder),
    Rule("name", "{the}? FOLDER NAME", _folder),
    Rule("name", f"{{the}}? NAME {_LOOSE_LABEL}", _loosely_labelled, SLIGHT),
    Rule("name", f"{{the}} {_LOOSE_LABEL} NAME", _loosely_labelled, SLIGHT),
    Rule("name", "{the}? NAME {exception|error|mixin|protocol|abc|impl|impl block}", partial(Form, "type"), UNUSUAL),
    Rule("name", "{the}? {route|endpoint|url}? route {route|endpoint|url|request|requests|api|page|path}?"),
    Rule("route", "ROUTE", partial(Form, "route")),
    Rule("name", "{the}? PROJECT {project|repo|repository}?", partial(Form, "project")),
    Rule("name", "{the}? SPACED_NAME", _name, PREFERRED),
    Rule("label", f"{{the|our}}? {_TRAIT}* LANGUAGE?", lambda _: False),
    Rule("label", "{the}? LANGUAGE? {'s}? PREDEFINED {'s}?", lambda _: True, PREFERRED),
    Rule("named", "name"),
    Rule("named", f"name {{\\(|,}}? {_HELD} named", _inside),
    Rule("named", "name {on} name", _inside, PREFERRED),
    Rule("named", "name {\\(|,|-}? {the one (in|on|from|defined in)} named", _inside, PREFERRED),
    Rule("named", "name {'s} name", lambda holder, member: _inside(member, holder)),
    Rule("named", "{its} name", lambda member: _inside(member, IT)),
    Rule("named", "{the}? NAME UNBROKEN NAME UNBROKEN NOUN", _labelled_member, RARE),
    Rule("named", "{the [class|function] (body|implementation|code) of} named", cost=UNUSUAL),
    Rule("named", "name {'s [class|function] (body|implementation|code)|[class] body}", cost=SLIGHT),
    Rule("named", "{it|its (body|code|implementation)}", lambda: IT, SLIGHT),
    Rule("named", "{this|that|this one|that one|this thing|that thing}", lambda: THIS, UNUSUAL),
    Rule("named", "{this|that|the|said} NOUN", lambda noun: _labelled("", noun) and THIS, RARE),
    Rule("instance", "{[a|an|the|any] [new] (instance|instances|object|objects) (of|of type)} {a|an}? named"),
    Rule("instance", "{a|an|the|any}? {[brand] new|fresh}? named INSTANCE"),
    Rule("instance", "{new}? PLURAL_NAME", _name, SLIGHT),
    Rule("instance", "{a|an|[a] [brand] new|[a] fresh} named", cost=SLIGHT),
]

_HEADS = [
    Rule("adjective", "ADJECTIVE"),
    Rule("adjective", "{non|not} ADJECTIVE", negated),
    Rule("adjective", "LANGUAGE"),
    Rule("adjective", "{internal}", lambda: IS_INTERNAL),
    Rule("adjective", "AT_NAME {decorated|annotated|marked|wrapped}?", decorated),
    Rule("adjective", "ANY_NAME {decorated|annotated|wrapped}", decorated),
    Rule("adjective", "GLOB"),
    Rule("adjective", "HTTP_METHOD", partial(Has, "method", "="), PREFERRED),
    Rule("adjective", "{recursive}", lambda: Related("calls", depth="any", scope="itself"), SLIGHT),
    Rule("adjective", "FILE_ENDING", cost=PREFERRED),
    Rule("before", "adjective"),
    Rule("before", "adjective {or} adjective", lambda a, b: "nothing" if negated(a) == b else any_of(a, b)),
    Rule("before", "adjective {and} adjective", _both_adjectives),
    Rule("before", "{non} NOUN", lambda noun: negated(Is(noun.form)), SLIGHT),
    Rule("before", "DEPTH_ADJECTIVE"),
    Rule("before", "{up to|first}? NUMBER STEPS {deep|'s worth|worth}? {of}?", steps),
    Rule("before", "SUPERLATIVE"),
    Rule("before", "{top|first}? NUMBER", Limit, SLIGHT),
    Rule(
        "before",
        "{own|our|my|local|declared|defined|non inherited|single|helper|sibling|remaining|current|"
        "named|explicit|dedicated}",
        lambda: "nothing",
        SLIGHT,
    ),
    Rule("before", "{project|repo|<project>|non library|non third party|non builtin}", lambda: "nothing"),
    Rule("before", "{production|prod}", lambda: negated(IS_TEST)),
    Rule("noun", "NOUN"),
    Rule("noun", "NOUN {and|or|and or|plus} UNBROKEN noun", either_kind, SLIGHT),
    Rule("noun", "NOUN {,} NOUN {and|or} noun", lambda a, b, c: either_kind(a, either_kind(b, c)), SLIGHT),
    Rule("noun", "{test methods}", lambda: Noun(TESTS), PREFERRED),
    Rule("noun", "HTTP_METHOD {requests}", lambda verb: Noun(Form("route", where=(Has("method", "=", verb),)))),
    Rule("noun", "PREDEFINED noun", _outside, SLIGHT),
    Rule("noun", "SIDE", lambda word: Noun(Form(where=(word,)), False)),
    Rule("noun", "FRAMEWORK? DESCRIPTION NOUN?", _described, LAST_RESORT),
    Rule("noun", "TOPIC UNBROKEN NOUN", _on_topic, LAST_RESORT),
    Rule(
        "noun",
        "TOPIC DESCRIPTION",
        lambda topic, word: (role := _described(word)) and _on_topic(topic, role),
        LAST_RESORT,
    ),
    Rule("noun", "TOPIC {extensions|plugins|starters}", lambda topic: Noun(Form("package", where=(topic,))), RARE),
    Rule("noun", "TOPIC {settings}", lambda topic: _on_topic(topic, Noun(Form("envvar"))), LAST_RESORT),
    Rule("head", "bare_head"),
    Rule("head", "DETERMINER bare_head", _determined),
    Rule("bare_head", "before* noun", _head),
    Rule("bare_head", "before* owner UNBROKEN before* noun", _compound, SLIGHT),
    Rule("bare_head", "before* name UNBROKEN before* noun", _compound_of_any_name, UNUSUAL),
    Rule("head", f"{_ALL_OF} named {{'s}} before* noun", _possessed),
    Rule("head", "named {'s (call sites|callsites|invocations)}", lambda owner: _head((), Noun(CALL_SITES), owner)),
    Rule("head", f"{_ALL_OF} {{its}} before* noun", lambda before, noun: _head(before, noun, IT)),
    Rule("head", f"{_ALL_OF} {{their}} before* noun", lambda before, noun: _head(before, noun, THOSE)),
    Rule("head", "{a|an|any|every|each|its own|their own|own} before* NAME UNBROKEN NOUN", _any_named, SLIGHT),
    Rule("bare_head", "before* KNOWN_NAME UNBROKEN NOUN", _all_named, RARE),
    Rule("owner", "OWNER_NAME", _name),
]

_OBJECTS = [
    Rule("things", "head inner_modifiers", _things),
    Rule("things", "head", _things, SLIGHT),
    Rule("counted_things", "head inner_modifiers", _form_of),
    Rule("counted_things", "head", _form_of, SLIGHT),
    Rule("things", "{the}? adjective {ones}", partial(modified, Form())),
    Rule("things", "WHO", Form, SLIGHT),
    Rule("things", "SOMETHING inner_modifiers", partial(modified, Form()), SLIGHT),
    Rule("things", "{\\(} group {\\)}", _form_of, PREFERRED),
    Rule("object", "named"),
    Rule("object", "NOT_ALL things"),
    Rule("object", "{all [of]|every} counted_things", Every),
    Rule("object", "{itself|themselves}", lambda: ITSELF),
    Rule("object", "{each other|one another}", lambda: EACH_OTHER),
    Rule("objects", "WHICH head inner_modifiers?", _form_of),
    Rule("object", f"{_OTHERS} noun?", lambda _: THOSE),
    Rule("next_object", "{,} object"),
    Rule("list", "object next_object*", lambda first, middle: (first, *middle)),
    Rule("objects", "object"),
    Rule("objects", "amount counted_things", Counted),
    Rule("objects", "{no} counted_things", _none_of),
    Rule("objects", "NOBODY inner_modifiers?", lambda modifiers: _none_of(modified(Form(), modifiers))),
    Rule("objects", "several"),
    Rule("family", "named {and|or|plus} {[all|all of|any of] its} before* NOUN", _with_family, SLIGHT),
    Rule("objects", "family"),
    Rule("family", "named {and|or|plus} DETERMINER? before* NOUN {of it|thereof}", _with_family),
    Rule("objects", "neither"),
    Rule("objects", f"object {_BUT_NOT} {_AGAIN} objects", _but_not),
    Rule("objects", f"several {_BUT_NOT} {_AGAIN} objects", _but_not),
    Rule("objects", "object {but|and} neither", lambda wanted, unwanted: Joined("both", (wanted, unwanted))),
    Rule("neither", f"{{neither}} list {{nor|or}} {_AGAIN} object", lambda a, b: _none_of(_listed("or", a, b))),
    Rule("several", f"list SAME_SENTENCE AND {_AGAIN} object", partial(_listed, "and")),
    Rule("several", f"{{both|all of|each of}} list AND {_AGAIN} object", partial(_listed, "both")),
    Rule("several", "EITHER? object JOINT several", _chained),
    Rule("several", f"EITHER? list {{or|nor}} {_AGAIN} object {{or both}}?", partial(_listed, "or")),
    Rule("several", "EITHER list {and|,} object", partial(_listed, "or")),
    Rule("amount", "COMPARED NUMBER", Times),
    Rule("amount", "NUMBER OR_MORE", lambda number, test: Times(test, number)),
    Rule("amount", "NUMBER", partial(Times, "="), SLIGHT),
    Rule("amount", "{multiple|several|more than a single}", lambda: Times(">", 1)),
    Rule("amount", "{a single}", lambda: Times("=", 1)),
]

RULES = [*_NAMES, *_HEADS, *_OBJECTS]
