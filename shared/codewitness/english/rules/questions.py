"""The core of a question: a wh-question, a command, a count, a yes-or-no question, or where something is."""

from __future__ import annotations

import re
from functools import partial

from msgspec.structs import replace

from codewitness.analyses.lookup.spelling import read_spelling
from codewitness.analyses.query.form import ANYTHING, AnyOf, Form, Has, Is, Not, Order, Per, Related, Relation
from codewitness.english.apply_modifiers import modified
from codewitness.english.combining import all_of, having, inverse, negated, relate, related
from codewitness.english.conditions import decorated
from codewitness.english.costs import PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.parser import Rule
from codewitness.english.parts import Claim, Joined, Limit, Modifier, Noun, Objects, Owner, Reach
from codewitness.english.stand_ins import HOLE, IT, THIS, THOSE, about

Modifiers = tuple[Modifier, ...]

_ANY_CODE = Noun(Form())
_OF_TESTS = re.compile(r"(?:(?<![a-z])(?:conf)?test|Test)s?(?![a-z])|\.spec\.")


def group(head: Noun, *modifiers: Modifier) -> Noun | None:
    """The things that a noun and its modifiers pick out."""
    changed = modified(head.form, *modifiers)
    return Noun(changed, head.is_plural) if changed else None


def whatever(*modifiers: Modifier) -> Noun | None:
    """A group with no noun, as after `who` or `what`."""
    return group(_ANY_CODE, *modifiers)


def _calls_made(head: Noun, caller: Objects, modifiers: Modifiers) -> Noun | None:
    """`the calls made by X` are its callees."""
    form = head.form
    is_of_calls = form.count == "sites" or form.kind == "external"
    match form.where:
        case (Related("calls", to) as calls, *rest) if to == HOLE and is_of_calls:
            kind = "external" if form.kind == "external" else "function"
            callees = form.but(kind=kind, count=None, where=(calls.but(relation="called_by"), *rest))
            return group(Noun(callees), Owner(caller), modifiers)
    return None


def _lacking_in_file(head: Noun, lacked: Noun, place: Form) -> Noun | None:
    """In `functions with no callers in a.py`, the file holds the functions. A file of tests holds the callers."""
    file = place.symbol if "/" in (place.symbol or "") else read_spelling(place.symbol or "").file
    if file is None or _OF_TESTS.search(file) or head.form.kind in ("module", "folder"):
        return None
    lack, within = negated(having(lacked.form)), relate("within", place)
    return group(head, lack, within) if lack and within else None


def _listing(asked: Noun) -> Noun:
    """To list call sites is to list the callers, with their lines."""
    return replace(asked, form=asked.form.but(count=None)) if asked.form.count == "sites" else asked


def _counting(asked: Noun | None, *modifiers: Modifier) -> Noun | None:
    return asked and group(asked, *modifiers, "count")


def _times(*modifiers: Modifier) -> Noun | None:
    return group(Noun(Form(count="sites")), *modifiers)


def _lines_per(per: Per) -> Noun:
    return Noun(Form("module", count="lines", per=per))


def _said_of(subject: Form, said: Modifier, modifiers: Modifiers) -> Noun | Claim | None:
    """`X is called by what` and `is X ever called` ask for the other end, but `does X call Y` for yes or no."""
    if isinstance(said, Related) and said.to.symbol is None and not said.times and said.scope == "any":
        other = Form() if said.to == ANYTHING else said.to
        turned = "within" if said.relation in ("defines", "contains") else inverse(said.relation)
        return group(Noun(other.but(where=(Related(turned, subject, said.depth), *other.where))), modifiers)
    whole = modified(Form(), said, modifiers)
    if whole is None or whole.order or whole.limit or whole.count:
        return None
    conditions = whole.where if whole.kind == "code" else (Is(whole),)
    return Claim(subject, conditions) if conditions else None


def _done_to(subject: Form, reach: Reach | None, verb: Relation, modifiers: Modifiers) -> Noun | Claim | None:
    """`is X ever called`."""
    return None if verb == "defines" else _said_of(subject, related(inverse(verb)), (reach or "nothing", *modifiers))


def _headline(subject: Form, said: Modifier, modifiers: Modifiers) -> Noun | Claim | None:
    """`X calls what`. With no auxiliary, it is not a yes-or-no question."""
    is_open = isinstance(said, Related) and said.to.symbol is None and said.relation != "within"
    return _said_of(subject, said, modifiers) if is_open else None


def _union(one: Noun, other: Noun) -> Noun | None:
    """`callers of A and callers of B`."""
    first, second = _listing(one).form, _listing(other).form
    match first.where, second.where:
        case (Related(relation, near) as link,), (Related(again, far) as more,) if relation == again:
            is_named = all(end.symbol and end not in (HOLE, IT, THIS, THOSE) for end in (near, far))
            if is_named and first.but(where=()) == second.but(where=()):
                return Noun(first.but(where=(AnyOf((link, more)),)))
    return None


def _done_in(place: Form, reach: Reach | None, verb: Relation, target: Form, modifiers: Modifiers) -> Noun | None:
    """`where does cart.py call save`."""
    if verb not in ("calls", "instantiates", "uses", "overrides"):
        return None
    return whatever(related(verb, target), reach or "nothing", related("within", place), modifiers)


def _without_of(head: Noun, owner: Form, modifiers: Modifiers) -> Noun | None:
    """`callers: save`. `imports X` and `calls X` could be read either way round, so they are not read."""
    first = head.form.where[0] if head.form.where else None
    is_unclear = head.form.count or (isinstance(first, Related) and first.relation == "imported_by")
    return group(head, Owner(owner), modifiers) if head.is_plural and not is_unclear else None


def _doing(head: Noun, relation: Relation, target: Form, modifiers: Modifiers) -> Noun | None:
    """`from which functions is called X`."""
    return group(head, related(relation, target), modifiers)


def _done_by_it(subject: Form, reach: Reach | None, verb: Relation, modifiers: Modifiers) -> Noun | None:
    """In `(show) what X calls`, `calls` is a verb, and not the calls of X."""
    return whatever(related(inverse(verb), subject), reach or "nothing", modifiers) if verb == "calls" else None


def _downstream(start: Form, modifiers: Modifiers) -> Noun | None:
    return whatever(Related("called_by", start), Reach("any", is_implied=True), modifiers)


def _doing_without(some: Noun, callee: Form) -> Noun | None:
    """In `which callers of A skip B`, the verb is no order to leave B out."""
    return group(_listing(some), Not(related("calls", callee)))


def _claim(subject: Form, clauses: Modifiers) -> Claim | None:
    whole = all_of(*clauses)
    return Claim(subject, (whole,)) if whole else None


def _pages(word: str) -> Noun | None:
    return _built_on(word) if word == "pages" else None


def _lifetime(topic: Has) -> Noun:
    return Noun(Form("variable", where=(about("lifetime"), topic)))


def _built_on(word: str, _: bool | None = None) -> Noun:
    return Noun(Form("package", where=(about(word),)))


def _ranked(number: int | None, order: Order, head: Noun) -> Noun | None:
    return group(head, order, Limit(number or 1))


def _definition(form: Form) -> Noun:
    return Noun(form, is_plural=False)


def _measure(measure: str, form: Form) -> Noun:
    return Noun(form.but(order=Order(measure)), is_plural=False)


def _every_definition(form: Form) -> Noun:
    if not (form.symbol or "").isidentifier():
        return Noun(form)
    return Noun(Form("symbol" if form.kind == "code" else form.kind, where=(Has("name", "=", form.symbol),)))


_any_doing = partial(_doing, _ANY_CODE)

_DEFINED = (
    "{[is|gets|get|be] (defined|declared|located|found|introduced|kept|hiding|housed|coded|configured) [at|in]|at|is|"
    "live|lives|reside|resides|sit|sits|(come|comes|coming) from|exist|exists|originate|originates|start|starts}"
)
_DEFINITION = (
    "{(definition|declaration|def) (site|location|point)|definition|def|declaration|location|source location|defn|"
    "file and line [number]|file [path]|path|"
    "line [number]|home}"
)
_HAS = "{is|has|contains|holds|can|does}"
_WHERE = (
    "{where|whereabouts|[in|on|at] (which|what) (file|module|line|path|source file|file and line|"
    "line of (which|what) file)}"
)
_ANYWHERE = (
    "{where|where all|whereabouts|(from|by|in) (where|whom|what|who)|wherever|everywhere|anywhere|[all] the ones}"
)
_HOW_MANY = (
    "{how (many|much)|[the|a] (number|count|amount|headcount|tally|total) of|"
    "count [up|the number of]|total|tally|tally up|# of|#|num|num of|count how many|what number of}"
)
_MADE = "{[that] [are] (made|issued|performed) [directly]|(happen|occur|are there)}? {by|from|in|inside|within|out of}"
_TREE = "{[whole|full|entire] [inheritance|class|type|call|family] (tree|subtree|hierarchy|chain|graph)}"
_LINES = "{lines [of code]|loc|line (count|counts)|how much code}"
_SIZE_OF = "(how (big|large) is|[the] size of|how many lines [of code] does)"
_LACKING = "{(with|having|[that|which] (have|has)) (no|zero)|without [any]}"
_AMONG = "{of|among|amongst|out of|from|for}"

_LISTS = [
    Rule("group", "asker modifier*", group),
    Rule("group", f"asker {_LACKING} head {{in}} named", _lacking_in_file, PREFERRED),
    Rule("asker", "WHICH? head"),
    Rule("asker", "{each [of]} head"),
    Rule("asker", "{in|from|by|at|on|to|for} WHICH head", cost=SLIGHT),
    Rule("core", "WHICH {kind of}? STACK AUXILIARY PLAIN_WORDS", _built_on, PREFERRED),
    Rule("core", "WHICH ANY_WORD {does the (react|vue|angular|frontend) [app|router] have}", _pages, RARE),
    Rule("core", "{how long (is|are|does|do)|when (does|do)} TOPIC {[stay] valid [for]|last|expire}", _lifetime),
    Rule("core", "{what can} named {do}", lambda owner: group(Noun(Form("method")), Owner(owner))),
    Rule("core", "WHICH? {version of} RUNTIME PLAIN_WORDS?", _built_on, PREFERRED),
    Rule("core", "WHICH? RUNTIME {version} PLAIN_WORDS?", _built_on, PREFERRED),
    Rule("asker", "WHO", whatever, SLIGHT),
    Rule("asker", _ANYWHERE, whatever, SLIGHT),
    Rule("asker", "{the}? {top}? NUMBER? SUPERLATIVE {of|among} head", _ranked),
    Rule("asker", "WHICH? {the}? {top}? NUMBER {of} head", lambda number, head: group(head, Limit(number)), UNUSUAL),
    Rule("core", "group", _listing),
    Rule("core", "AUXILIARY group", _listing, SLIGHT),
    Rule("core", "{is|are} group states", lambda some, state: group(_listing(some), state), RARE),
    Rule("core", "{where} BE group", _listing, SLIGHT),
    Rule(
        "core",
        f"{_AMONG} group LEAD* {{(which|what) [ones|one]|who|those|[the|any] ones|any}} modifier*",
        lambda some, more: group(_listing(some), more),
    ),
    Rule("core", "AUXILIARY WE DO? action modifier*", whatever, UNUSUAL),
    Rule("core", "{where (does|do)} object DEPTH_ADVERB? VERB named modifier*", _done_in, UNUSUAL),
    Rule("core", "AUXILIARY WE participle modifier*", whatever, UNUSUAL),
    Rule("core", f"{{the}}? {_TREE}? vertical modifier*", whatever, UNUSUAL),
    Rule(
        "core", "DETERMINER? {uses|usages|use|usage|users|applications|occurrences} {of} decorators modifier*", whatever
    ),
    Rule(
        "core", "{every|each|all [the]} AT_NAME modifier*", lambda name, more: whatever(decorated(name), more), SLIGHT
    ),
    Rule("core", "decorators {usages|uses|usage|users|[is] (used|applied) where} modifier*", whatever),
    Rule(
        "core",
        "DETERMINER? {common|shared|mutual} head {of|for|between|to} several modifier*",
        lambda head, some, more: group(head, Owner(Joined("both", some.items)), more),
    ),
    Rule("core", "head named modifier*", _without_of, RARE),
    Rule("core", "{[the] union of}? group {and|or|plus|as well as} group", _union, UNUSUAL),
    Rule("core", "DETERMINER? {inherited} group", lambda some: group(some, "only inherited"), SLIGHT),
    Rule("core", "calls_made"),
    Rule("core", "{where (are|do)} {rows|records|data} BE? VERBED {to|into|from} named modifier*", _any_doing),
    Rule(
        "core",
        "{[the|a] call (graph (of|for)|tree (of|for|from))|trace|what runs when (i|we) (call|hit)} named modifier*",
        _downstream,
    ),
    Rule("core", "WHICH group {skip|omit|avoid|bypass} named", _doing_without, PREFERRED),
    Rule("core", "{what} named DEPTH_ADVERB? VERB modifier*", _done_by_it, PREFERRED),
    Rule("core", "{(what|which) calls (does|do)} named {have} modifier*", partial(_any_doing, "called_by"), PREFERRED),
    Rule("calls_made", f"WHICH? head {_MADE} object modifier*", _calls_made),
    Rule(
        "calls_made",
        "WHICH? head {that|does|do|is}? object {make|makes|making|perform|performs|contain|contains} modifier*",
        _calls_made,
    ),
]

_COUNTS = [
    Rule("core", f"{_HOW_MANY} {{of}}? group", _counting),
    Rule("core", "{(in|from|by) how many} group", _counting),
    Rule("core", "{the number of sites in} group", lambda some: Noun(some.form.but(count="sites"))),
    Rule("core", f"{_HOW_MANY}? {_LINES} BE? PER GROUP", _lines_per, PREFERRED),
    Rule("core", f"{{{_SIZE_OF} (each|every)}} GROUP {{have}}?", _lines_per, PREFERRED),
    Rule("core", "{[the] number of lines in} group", lambda files: Noun(files.form.but(count="lines"))),
    Rule(
        "core", "head {count} {of|for|in|on} objects modifier*", lambda head, of, more: _counting(head, Owner(of), more)
    ),
    Rule("core", f"{_AMONG} group {{how many}} modifier*", _counting),
    Rule("core", "{how many times|how often|[the] number of times} gap modifier*", _times),
]

_NAMED_SUBJECTS = [
    Rule("subject_named", "named"),
    Rule("subject_named", "instance", cost=SLIGHT),
    Rule(
        "core",
        "AUXILIARY? subject_named BE? DEPTH_ADVERB? VERBED {by|from|in|at}? {where}? modifier*",
        _done_to,
        SLIGHT,
    ),
    Rule("core", "AUXILIARY subject_named verb_phrase modifier*", _said_of, UNUSUAL),
    Rule("core", "subject_named verb_phrase modifier*", _headline, UNUSUAL),
    Rule("core", "{if|whether} subject_named verb_phrase modifier*", _said_of, UNUSUAL),
    Rule("core", "{is|was} subject_named states modifier*", _said_of, UNUSUAL),
    Rule(
        "core",
        "gap SAME_SENTENCE {in|from|by|at|inside|within}? WHICH head modifier*",
        lambda gap, head, more: group(head, gap, more),
        RARE,
    ),
    Rule("core", "{from|by|in} WHICH head BE VERBED named modifier*", _doing, PREFERRED),
    Rule("core", "{who|what} {called} named modifier*", partial(_any_doing, "calls"), PREFERRED),
    Rule("core", "WHICH head {called} named", lambda head, to: _doing(head, "calls", to, ()), PREFERRED),
    Rule("core", "gap SAME_SENTENCE {how many} group", lambda gap, some: _counting(some, gap), RARE),
    Rule("core", "gap {from|by|in}? {where|what|who|whom} modifier*", whatever, RARE),
    Rule("core", "DETERMINER? instances modifier*", partial(_any_doing, "instantiates"), UNUSUAL),
    Rule("instances", "{instances of} named"),
    Rule("instances", "named UNBROKEN {instances}"),
    Rule("core", "{is it true that} named clauses", _claim),
]

_DEFINITIONS = [
    Rule("core", f"{_WHERE} AUXILIARY named {_DEFINED}? {{in|on|at}}?", _definition, PREFERRED),
    Rule("core", f"{_WHERE} named {_DEFINED} {{in|on}}?", _definition),
    Rule(
        "core",
        f"{_WHERE} AUXILIARY? WE? {{define|defined|declare|find|keep|see|put|to find|look for}} "
        "{the (definition|declaration) (of|for)}? named",
        _definition,
        PREFERRED,
    ),
    Rule("core", f"{_WHERE}? {_HAS}? {{the}}? {_DEFINITION} {{of|for|to}}? named {_DEFINED}?", _definition, PREFERRED),
    Rule("core", f"{_WHERE}? {{is}}? named {{'s}}? {_DEFINITION}", _definition, PREFERRED),
    Rule("core", "{where is the (implementation|code|source|body|source code) (of|for)} named", _definition, PREFERRED),
    Rule("core", f"named {_DEFINED}? {_WHERE}", _definition),
    Rule("core", "{the}? MEASURE {of|for|in} named", _measure),
    Rule("core", "{what|how many} MEASURE {(does|is|are) [in]} named {have|take|long}?", _measure),
    Rule("core", "{how (long|big|large) is} named", partial(_measure, "lines")),
    Rule("core", "{how (complex|complicated) is} named", partial(_measure, "complexity")),
    Rule("core", f"AUXILIARY named {_DEFINED}", _definition, UNUSUAL),
    Rule("core", "{a|an}? named", Noun, RARE),
    Rule(
        "core",
        "DETERMINER? {definitions|declarations|overloads|every definition} {of|for} name",
        _every_definition,
        PREFERRED,
    ),
]

RULES = [*_LISTS, *_COUNTS, *_NAMED_SUBJECTS, *_DEFINITIONS]
