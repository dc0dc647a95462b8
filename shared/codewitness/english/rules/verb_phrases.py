"""What things do and where they are: active and passive verbs, places, and clauses that lack their object."""

from __future__ import annotations

from functools import partial

from codewitness.analyses.query.form import Condition, Form, Is, Order, Relation
from codewitness.english.combining import (
    all_of,
    any_of,
    being,
    in_role,
    inverse,
    most,
    negated,
    reaching,
    relate,
    related,
    spread,
)
from codewitness.english.conditions import IS_PUBLIC, IS_TEST, IS_TOP_LEVEL
from codewitness.english.costs import LAST_RESORT, PREFERRED, RARE, SLIGHT, UNUSUAL
from codewitness.english.parser import Rule
from codewitness.english.parts import ANY_DEPTH, Limit, Modifier, Objects, Owner, Reach

_HOLDING: tuple[Relation, ...] = ("defines", "contains")


def _active(reach: Reach | None, relation: Relation, objects: Objects) -> Condition | None:
    return relate(relation, objects, reach)


def past(reach: Reach | None, relation: Relation, objects: Objects) -> Condition | None:
    """`who created X` and `who implemented X` ask about people."""
    return relate(relation, objects, reach) if relation in ("calls", "imports", "inherits", "overrides") else None


def _constructs(reach: Reach | None, relation: Relation, objects: Objects) -> Condition | None:
    return relate(relation, objects, reach) if relation in ("instantiates", "uses", "reads", "writes") else None


def _passive(reach: Reach | None, relation: Relation, later: Reach | None, agents: Objects) -> Condition | None:
    """`called by X`. What is `defined in` X is for the rules of place."""
    return None if relation in _HOLDING else relate(inverse(relation), agents, reach or later)


def _passive_outside(reach: Reach | None, relation: Relation, places: Objects) -> Condition | None:
    outside = negated(relate("within", places))
    return outside and _passive(reach, relation, None, Form(where=(outside,)))


def _passive_only(relation: Relation, agents: Objects) -> Condition | None:
    others = negated(spread(agents, being, loosely=True))
    by_others = others and _passive(None, relation, None, Form(where=(others,)))
    return all_of(_passive(None, relation, None, agents), negated(by_others))


def _passive_alone(relation: Relation) -> Condition | None:
    return None if relation in _HOLDING else related(inverse(relation))


_imported_by = partial(relate, "imported_by")


def _both_verbs(first: Relation, joint: str, second: Relation, objects: Objects) -> Condition | None:
    return (any_of if joint == "or" else all_of)(relate(first, objects), relate(second, objects))


def _deeply(clause: Modifier, reach: Reach | None) -> Modifier | None:
    if reach is None:
        return clause
    return reaching(clause, reach) if isinstance(clause, Condition) else None


def _either_clause(clause: Modifier, rest: tuple[Modifier, ...]) -> tuple[Modifier] | None:
    joined = any_of(clause, *rest)
    return (joined,) if joined and len(rest) == 1 else None


def _within(reach: Reach | None, later: Reach | None, places: Objects) -> Condition | None:
    return relate("within", places, reach or later)


def _vertical(relation: Relation, reach: Reach | None, end: Form) -> Condition | None:
    """`two levels below X` goes down a class hierarchy or a call graph, as X is a class or a function."""
    kind = "function" if relation in ("calls", "called_by") else "type"
    return relate(relation, end.but(kind=kind), reach or ANY_DEPTH)


def _object_first(subject: Objects, reach: Reach | None, relation: Relation) -> Condition | None:
    """`(the functions that) X calls`."""
    if subject == Form():
        return None
    return relate("within" if relation in _HOLDING else inverse(relation), subject, reach)


def _agent_first(subject: Objects, reach: Reach | None, relation: Relation, later: Reach | None) -> Condition | None:
    """`(the functions that) X is called by`. In `which functions are called`, a bare kind is no such X."""
    is_bare = isinstance(subject, Form) and subject.symbol is None and not subject.where
    return None if is_bare else relate(relation, subject, reach or later)


def _done_by_us(verb: Relation) -> Modifier | None:
    """`(which routes do) we serve` asks for them all."""
    return "nothing" if verb in (*_HOLDING, "handles") else _passive_alone(verb)


def _owned(subject: Objects, reach: Reach | None) -> Modifier:
    """`(how many subclasses does) X have`."""
    return (Owner(subject), reach) if reach else Owner(subject)


def _exported_by(module: Form) -> Condition | None:
    return all_of(IS_PUBLIC, IS_TOP_LEVEL, relate("within", module))


def _own_version(method: Form) -> Condition | None:
    """To have one's own `Base.save` is to override it."""
    return relate("overrides", method) if "." in (method.symbol or "") else None


def _reached(subject: Objects, reach: Reach | None, later: Reach | None) -> Condition | None:
    return relate("calls", subject, reach or later or ANY_DEPTH)


def _calling(name: str) -> Condition:
    return related("calls", Form(symbol=name))


_PERFORM = (
    "{make|makes|making|do|does|doing|perform|performs|performing|issue|issues|hold|holds|contain|contains|"
    "containing|include|includes|involve|involves|feature|features|(depend|depends|rely|relies) on}"
)
_RUN_WHEN = "{(called|invoked|executed) (when|while) [(i|we) (call|hit)]}"
_LEVEL = "(top|module|file|package|global) (level|scope)"
_DERIVED = "{(derived|descended|subclassed|extended) from|(based|built) (on|upon|on top of)}"
_REACH = (
    "{reach|reaches|(lead|leads|get|gets) (to|into)|(end|ends|wind|winds) up (at|in|calling|reaching|invoking|hitting)}"
)
_FAMILY = "{[class|type|inheritance|subclass] (hierarchy|family|family tree)|(inheritance|subclass) tree}"
_IMPORTS = "[the] (imports|import (statements|lines|block|section|list))"
_IN_HIERARCHY = "{in the [class|type|inheritance] (hierarchy|tree)}"
_LINEAGE = "{ancestry|lineage|mro|(inheritance|superclass|ancestor) chain}"
_DOWN = (
    "{rooted (at|in)|below|under|beneath|underneath|down [the call (graph|chain|stack|tree)] from|downstream (of|from)}"
)
_UP = "{above|up [the call (graph|chain|stack|tree)] from|(back|backwards|upward|upwards) from|upstream (of|from)}"

_ACTIONS = [
    Rule("action", "DEPTH_ADVERB? VERB objects", _active),
    Rule("action", "BARE_VERB reach {from|on} objects", lambda verb, reach, to: relate(verb, to, reach)),
    Rule("action", "{both|either}? VERB JOINT VERB objects", _both_verbs),
    Rule("action", "DEPTH_ADVERB? VERB instance", _constructs),
    Rule("action", "{do|does|write|writes|say|says} WRITTEN_CALL", _calling),
    Rule("action", "KEEP DEPTH_ADVERB? VERBING objects", _active, SLIGHT),
    Rule("action", "{do|does|call|calls|use|uses|write|say|has|have} {new} named", partial(relate, "instantiates")),
    Rule("action", f"DEPTH_ADVERB? {_REACH} objects", lambda reach, to: relate("calls", to, reach or ANY_DEPTH)),
    Rule("action", "{(make|makes) up|form|comprise|compose|constitute} named", partial(relate, "within"), PREFERRED),
    Rule("action", "{belong|belongs|belonging} {to|in} objects", partial(relate, "within")),
    Rule("action", "VERB MOST things", lambda verb, ascending, form: most(relate(verb, form), ascending)),
    Rule("action", "SUPPLY OWN {(version|implementation|copy|definition) of|take on}? named", _own_version, PREFERRED),
    Rule("action", "HAVE OWN {(version|implementation|copy|definition) of}? named", _own_version, PREFERRED),
    Rule("action", "SUPPLY OWN {(version|implementation|copy) of}? objects", partial(relate, "defines")),
    Rule("action", "DEPTH_ADVERB? LOOSE_VERB named", _active, RARE),
    Rule("action", f"{_PERFORM} act", cost=PREFERRED),
    Rule("act", "{a|an|any|the|some}? DEPTH_ADJECTIVE? ACT objects", _active),
    Rule("act", "named UNBROKEN {calls|invocations}", partial(relate, "calls"), UNUSUAL),
    Rule("act", "{a|an|any} named UNBROKEN {call|invocation}", partial(relate, "calls"), SLIGHT),
    Rule("act", "{a|an|any} named UNBROKEN {import}", partial(relate, "imports"), SLIGHT),
    Rule("action", "{has|have} DEPTH_ADVERB? VERBED objects", past, UNUSUAL),
    Rule("action", "LIVE place"),
    Rule("action", "LIVE vertical"),
    Rule("action", "BE states"),
    Rule("verb_phrase", "DO? action"),
    Rule("verb_phrase", "DO? NOT actions", negated),
    Rule("verb_phrase", "{neither} action {nor} DO? action", lambda one, other: negated(any_of(one, other))),
    Rule("verb_phrase", "{both} action {and} action", all_of),
    Rule("verb_phrase", "{\\(} clauses {\\)}", lambda clauses: all_of(*clauses), PREFERRED),
    Rule("actions", "action"),
    Rule("actions", "action {or|nor} actions", any_of),
    Rule("clause", "verb_phrase"),
    Rule("clause", "{either}? verb_phrase {or} THAT? clause", any_of, SLIGHT),
    Rule("deep_clause", "clause reach?", _deeply),
    Rule("clauses", "deep_clause", lambda clause: (clause,)),
    Rule("clauses", "deep_clause {and|but|yet} clauses", lambda clause, rest: (clause, *rest)),
    Rule("clauses", "deep_clause {or} clauses", _either_clause, SLIGHT),
]

_STATES = [
    Rule("participle", "DEPTH_ADVERB? VERBED DEPTH_ADVERB? BY objects", _passive),
    Rule("participle", "DEPTH_ADVERB? VERBED OUTSIDE objects", _passive_outside),
    Rule("participle", "{only [ever]} VERBED BY objects", _passive_only, PREFERRED),
    Rule("participle", "VERBED {only} BY objects", _passive_only, PREFERRED),
    Rule("participle", "DEPTH_ADVERB? VERBING objects", _active),
    Rule("participle", "DEPTH_ADVERB? VERBING instance", _constructs),
    Rule("participle", "BARE_VERBING DEPTH_ADVERB {from|on} objects", lambda verb, reach, to: relate(verb, to, reach)),
    Rule("participle", f"DEPTH_ADVERB? {_DERIVED} objects", lambda reach, to: relate("inherits", to, reach), PREFERRED),
    Rule("participle", "{(reachable|reached) (from|by)} objects", lambda to: relate("called_by", to, ANY_DEPTH)),
    Rule("participle", "{reaching|leading to} objects", lambda to: relate("calls", to, ANY_DEPTH)),
    Rule("participle", "{dependent on} objects", partial(relate, "uses")),
    Rule("participle", "{(mapped|bound|routed) to} objects", partial(relate, "maps_to"), PREFERRED),
    Rule("participle", "{(called|run|executed|used) for} route", partial(relate, "handles"), PREFERRED),
    Rule("participle", "VERBED {the}? {most|most often|most frequently}", lambda verb: Order(inverse(verb))),
    Rule("participle", "VERBED BY MOST things", lambda verb, least, form: most(relate(inverse(verb), form), least)),
    Rule(
        "participle", "NOT VERBED", lambda verb: None if verb == "inherits" else negated(_passive_alone(verb)), UNUSUAL
    ),
    Rule("participle", f"{_RUN_WHEN} named {{runs|executes}}?", partial(relate, "called_by")),
    Rule("participle", "vertical"),
    Rule("participle", "place"),
    Rule("vertical", f"reach? {_DOWN} named", partial(_vertical, "inherits"), UNUSUAL),
    Rule("vertical", f"reach? {_UP} named", partial(_vertical, "inherited_by"), UNUSUAL),
    Rule("vertical", f"reach? {_DOWN} named", partial(_vertical, "called_by"), UNUSUAL),
    Rule("vertical", f"reach? {_UP} named", partial(_vertical, "calls"), UNUSUAL),
    Rule("vertical", f"reach? {_DOWN} named {_IN_HIERARCHY}", partial(_vertical, "inherits"), PREFERRED),
    Rule("vertical", f"reach? {_UP} named {_IN_HIERARCHY}", partial(_vertical, "inherited_by"), PREFERRED),
    Rule("state", "participle"),
    Rule("state", "adjective", cost=SLIGHT),
    Rule("state", "VERBED", _passive_alone, UNUSUAL),
    Rule("state", "VERBED {nowhere}", lambda verb: negated(_passive_alone(verb))),
    Rule("state", "{the}? SUPERLATIVE {one|ones}?"),
    Rule("state", "{the}? {top}? NUMBER SUPERLATIVE {ones}?", lambda number, order: (Limit(number), order)),
    Rule("state", "things", being, SLIGHT),
    Rule("state", "family", lambda family: spread(family, being)),
    Rule("state", "named", Is, LAST_RESORT),
    Rule("state", "{a|an|a kind of|kinds of|a type of} named", partial(relate, "inherits"), RARE),
    Rule("state", "PLURAL_NAME", lambda name: relate("inherits", Form(symbol=name)), SLIGHT),
    Rule("either_state", "state"),
    Rule("either_state", "{either}? state {or|nor} either_state", any_of),
    Rule("states", "either_state"),
    Rule("states", "NOT either_state", negated),
    Rule("states", "{neither} state {nor} state", lambda one, other: negated(any_of(one, other))),
    Rule("states", "{both}? state {and|but} states", all_of),
]

_PLACES = [
    Rule("place", "DEPTH_ADVERB? LOCATED? DEPTH_ADVERB? IN objects", _within),
    Rule("place", "DEPTH_ADVERB? {defined|declared|provided|exposed} DEPTH_ADVERB? {by} objects", _within),
    Rule("place", "LOCATED? OUTSIDE objects", lambda places: negated(relate("within", places)), PREFERRED),
    # What follows a bare `tests` is said of the things asked for: `functions outside tests that call X`.
    Rule("place", "LOCATED? IN TESTS", lambda: IS_TEST, PREFERRED),
    Rule("place", "LOCATED? OUTSIDE TESTS", lambda: negated(IS_TEST), 2 * PREFERRED),
    Rule("place", f"LOCATED? {{(at|on|in) [the] {_LEVEL}}}", lambda: IS_TOP_LEVEL),
    Rule("place", f"{{[named|listed|mentioned] (in|among) {_IMPORTS} (of|in)}} named", _imported_by, PREFERRED),
    Rule("place", "{nested (in|inside|within)} named", partial(relate, "within")),
    Rule("place", "{nested (in|inside|within)} things", partial(relate, "defined_by")),
    Rule("place", "{among|amongst|out of|from among} things", being, PREFERRED),
    Rule("place", f"{{in}} named {{'s}} {_LINEAGE}", partial(relate, "inherited_by"), PREFERRED),
    Rule("place", f"{{in the}} {_LINEAGE} {{of}} named", partial(relate, "inherited_by"), PREFERRED),
    Rule("place", f"{{in|within}} {{the}}? {_FAMILY} {{of|under|below}} named", partial(relate, "inherits"), PREFERRED),
    Rule("place", f"{{in|within}} named {{'s}}? {_FAMILY}", partial(relate, "inherits"), PREFERRED),
]

_GAPS = [
    Rule("gap", "AUXILIARY? objects DO? DEPTH_ADVERB? VERB", _object_first),
    Rule("gap", "AUXILIARY? objects DEPTH_ADVERB? LOOSE_VERB", _object_first, RARE),
    Rule("gap", "AUXILIARY? objects DO? NOT DEPTH_ADVERB? VERB", lambda *parts: negated(_object_first(*parts))),
    Rule("gap", "AUXILIARY? objects BE? DEPTH_ADVERB? VERBING", _object_first, SLIGHT),
    Rule(
        "gap",
        f"AUXILIARY? objects BE? DEPTH_ADVERB? {_DERIVED}",
        partial(_object_first, relation="inherits"),
        PREFERRED,
    ),
    Rule("gap", "AUXILIARY? objects BE? head {of}", lambda subject, head: in_role(head.form, subject), SLIGHT),
    Rule("gap", f"AUXILIARY? objects DO? {_REACH}", lambda subject: _object_first(subject, ANY_DEPTH, "calls")),
    Rule(
        "gap",
        "AUXILIARY? objects DEPTH_ADVERB? {have|has|got|has got|consist of|consists of|come with|[is] made [up] of}",
        _owned,
    ),
    Rule("gap", "{does (a|an)} named {have}", Owner, UNUSUAL),
    Rule("gap", "AUXILIARY? subject BE? DEPTH_ADVERB? VERBED DEPTH_ADVERB? BY?", _agent_first, SLIGHT),
    Rule("gap", "AUXILIARY? subject BE? DEPTH_ADVERB? {reachable|reached} DEPTH_ADVERB? {from|by}?", _reached),
    Rule("gap", "AUXILIARY? named {inherit|inherits}", lambda heir: (Owner(heir), "only inherited"), UNUSUAL),
    Rule("gap", "AUXILIARY? subject_named BE? HOLD", Owner, UNUSUAL),
    Rule("gap", "AUXILIARY? named {export|exports}", _exported_by),
    Rule("participle", "{exported (by|from)} named", _exported_by, PREFERRED),
    Rule("gap", "AUXILIARY? WE DO? action", cost=SLIGHT),
    Rule("gap", "AUXILIARY? THIS_CODE DO? VERB", _done_by_us),
    Rule("gap", "AUXILIARY? THIS_CODE VERB {[the] most [often]}", lambda verb: Order(inverse(verb))),
    Rule(
        "gap", "AUXILIARY? THIS_CODE {need|needs|(need|have) to (set|configure|install)}", partial(_done_by_us, "uses")
    ),
    Rule("gap", "{does it (need|use|read)|are we using}", partial(_done_by_us, "uses"), LAST_RESORT),
    Rule(
        "gap",
        "AUXILIARY? objects {belong to|belongs to|live in|in|a (member|method|part) of}",
        partial(relate, "contains"),
        SLIGHT,
    ),
    Rule("gap", "{does} {each|every} grouping {have|define|contain|expose|serve}"),
    Rule("subject", "objects"),
    Rule("subject", "instance"),
]

RULES = [*_ACTIONS, *_STATES, *_PLACES, *_GAPS]
