"""The verbs that stand for a relation, in each of their forms."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from codewitness.analyses.query.form import Relation
from codewitness.graph.vocabulary import RELATIONSHIPS

# Each phrase is a pattern that begins with its verb. These add to the vocabulary's verbs, and win where both have one.
_PHRASES: dict[Relation, str] = {
    "calls": "render, call (into|to|out to), execute, trigger, hit, dispatch to, delegate to, fire, "
    "(make|contain|include|issue|perform) [a|an|any] [direct] (call|calls|invocation) (to|into|of)",
    "instantiates": "create, build, make, allocate, new up, initialize, initialise, set up",
    "uses": "use, reference, refer to, access, depend (on|upon|of), rely (on|upon), require, make use of, touch, "
    "reach into, go through, pass through, (interact|deal) with, (talk|speak|connect) to, communicate with, "
    "(contain|make) [a|any] (reference|references|dependency) (to|on)",
    "imports": "import in, pull from, import [anything|something|stuff|things|names] from, pull in, bring in, "
    "contain [an|any] (import|imports|import statement) [of|for|from]",
    "inherits": "inherit, extend from, subclass, subclass from, derive from, descend from, specialize, specialise, "
    "mix in, subtype, build (on|upon), build on top of",
    "implements": "satisfy, conform to, adhere to, fulfil, fulfill, impl, provide an implementation (of|for)",
    "embeds": "embed",
    "overrides": "(provide|define|supply) an override (of|for), replace, overwrite, redefine, reimplement, shadow",
    "defines": "provide, offer",
    "contains": "contain, hold, host, own",
    "handles": "respond to, process, expose",
    "requests": "(make|send) [a|an|any] [http] (request|requests) to",
    "reads": "read (data|rows) from, look up, run queries (on|against)",
    "writes": "write [data|rows] (to|into), update, save to, mutate",
    "maps_to": "map, map onto, represent, back, correspond to",
    "publishes": "(publish|send|emit) [a|an] (message|messages|event|events) (to|on), publish on, produce to, enqueue",
    "consumes": "consume [messages|events] from, listen (for|on), receive, react to, subscribe, listen",
    "catches": "rescue",
}
_DOUBLING = ("hit", "refer", "embed", "set", "map", "emit", "run")
_PARTICIPLES = {
    **{verb: verb for verb in ("hit", "read", "set", "run")},
    "make": "made",
    "build": "built",
    "hold": "held",
    "bring": "brought",
    "send": "sent",
    "throw": "thrown",
    "catch": "caught",
    "write": "written",
    "override": "overridden",
    "overwrite": "overwritten",
}


def present(verb: str) -> str:
    """Both `call` and `calls`, as a pattern."""
    ending = "es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s"
    return f"({verb}|{verb[:-1] + 'ies' if _changes_its_y(verb) else verb + ending})"


def gerund(verb: str) -> str:
    return _stem(verb) + "ing"


def participle(verb: str) -> str:
    return verb[:-1] + "ied" if _changes_its_y(verb) else _PARTICIPLES.get(verb, _stem(verb) + "ed")


def _changes_its_y(verb: str) -> bool:
    return verb.endswith("y") and verb[-2] not in "aeo"


def _stem(verb: str) -> str:
    return verb + verb[-1] if verb in _DOUBLING else verb.removesuffix("e")


def inflected(inflect: Callable[[str], str]) -> dict[str, Hashable]:
    """Each phrase in one form, with its relation. Where a verb has further senses, `senses` tells them apart."""
    phrases = {phrase: each.relation for each in RELATIONSHIPS.values() for phrase in each.verbs}
    phrases |= {phrase: relation for relation, listed in _PHRASES.items() for phrase in listed.split(", ")}
    entries: dict[str, Hashable] = {}
    for phrase, relation in phrases.items():
        verbs, _, rest = phrase.partition(" ")
        entries[f"({'|'.join(map(inflect, verbs.strip('()').split('|')))}) {rest}"] = relation
    return entries
