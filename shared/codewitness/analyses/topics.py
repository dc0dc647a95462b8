"""The code that publishes to or consumes each topic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import ChainEdge, Hit
from codewitness.analyses.lookup.linking import link
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import Symbol, counted, listed, vertices_of
from codewitness.analyses.systems import TOPIC_FACTS, answer_within_limit
from codewitness.answer import Answer
from codewitness.snapshot.network import Arc, Network, network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_OTHER_ROLE = {"PUBLISHES": "CONSUMES", "CONSUMES": "PUBLISHES"}


class Topics(Arguments, frozen=True):
    topic: Annotated[Text | None, Meta(description="A topic's name.")] = None
    role: Annotated[Literal["publishes", "consumes"] | None, Meta(description="`publishes` or `consumes`.")] = None
    unmatched: Annotated[bool, Meta(description="Only what nothing consumes, or nothing publishes.")] = False


def topics(reader: SnapshotReader, asked: Topics) -> Answer:
    network, only = network_of(reader), Filter(reader, asked.only)
    target = link(reader, asked.topic, ("Topic",)) if asked.topic else None
    vertices = vertices_of(network, target.symbols) if target else network.labelled("Topic")
    types = [asked.role.upper()] if asked.role else list(_OTHER_ROLE)
    found: dict[tuple[str, str, int], Hit] = {}
    for arc in (arc for vertex in vertices for arc in network.incoming(vertex, *types)):
        is_kept = only.keeps(arc.source) or only.keeps(arc.target)
        if is_kept and not (asked.unmatched and _is_matched(network, arc)):
            columns = {"topic": network.vertices[arc.target].name, "role": arc.type.lower()}
            hit = Hit(Symbol.from_vertex(network, arc.source), columns, [ChainEdge.of(network, arc)])
            found.setdefault((columns["topic"], columns["role"], arc.source), hit)
    hits = [found[key] for key in sorted(found)]
    caveats = [*(target.caveats if target else ()), *only.caveats]
    facts = TOPIC_FACTS if asked.unmatched else types
    answer = answer_within_limit(reader, hits, _prose(hits, asked), caveats)
    return GapCheck(reader).all_of(facts).qualify(answer)


def _is_matched(network: Network, arc: Arc) -> bool:
    """Whether code that is no test's is on the other side. A wildcard's site leads to every topic that it takes."""
    same_site = (each for each in network.outgoing(arc.source, arc.type) if not set(each.lines).isdisjoint(arc.lines))
    taken = [each for each in same_site if _is_same_subscription(network, arc, each)]
    others = (other for each in (arc, *taken) for other in network.incoming(each.target, _OTHER_ROLE[arc.type]))
    return any(not network.vertices[other.source].is_test for other in others)


def _is_same_subscription(network: Network, own: Arc, other: Arc) -> bool:
    topic = network.vertices[own.target]
    if other.joined is not None:
        return other.joined.stand_in == topic.id
    return own.type == "CONSUMES" and any(mark in topic.name for mark in "*#>+")


def _prose(hits: Sequence[Hit], asked: Topics) -> str:
    if not hits:
        return _nothing(asked)
    names = {hit.columns["topic"] for hit in hits}
    lines = (f"`{hit.symbol.name}` {hit.columns['role']} `{hit.columns['topic']}` ({hit.symbol.place})" for hit in hits)
    state = " with nothing on the other side" if asked.unmatched else ""
    return f"{counted(len(names), 'topic')}{state}: {listed(lines, 50)}."


def _nothing(asked: Topics) -> str:
    which = f"`{asked.topic}`" if asked.topic else "a topic"
    if not asked.unmatched:
        return f"No code was found that {asked.role or 'publishes or consumes'} {which}."
    sides = {
        "publishes": f"publishes {which} with no consumer",
        "consumes": f"consumes {which} with no publisher",
    }
    return f"No code was found that {sides[asked.role] if asked.role else ', or '.join(sides.values())}."


def _question(asked: Topics) -> str:
    if asked.unmatched and not asked.topic:
        states = {"publishes": "published and never consumed", "consumes": "consumed and never published"}
        return f"Which topics are {states[asked.role] if asked.role else 'unmatched'}?"
    sides = {"publishes": "publishers", "consumes": "consumers", None: "publishers and consumers"}[asked.role]
    which = f"the topic `{asked.topic}`" if asked.topic else "the topics"
    return f"List the {'unmatched ' if asked.unmatched else ''}{sides} of {which}."


TOPICS = Analysis("topics", "The code that publishes to or consumes each topic.", Topics, topics, _question)
