"""What the join of ports gives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from codewitness.graph.gaps import Gap
from codewitness.graph.ports import Endpoint, Place
from codewitness.text.names import NAME

Via = Literal["http", "grpc", "queue", "library"]


class Unit(NamedTuple):
    """A service, among those of all projects."""

    project: str
    name: str
    folder: str


class Link(NamedTuple):
    via: Via
    key: str
    sender: Unit
    sent_at: Place
    receiver: Unit
    received_at: Place
    """Its path is a folder if the service is known and its handler is not."""
    relationship: str
    target: str
    """The id of the node that the edge goes to, if there is one: the sender's topic, or else the receiver's node."""
    is_test: bool = False
    is_inferred: bool = False
    """Whether it rests on the path alone, as no address names the receiver."""
    stand_in: str = ""
    """The id of the node to which an edge of that type goes in the source's own project, if one does."""

    @property
    def edge(self) -> tuple[tuple[str, str], tuple[str, str], int]:
        """Each end as a project and an id, and the line in the source's file."""
        source, place, other = self.sender, self.sent_at, self.receiver
        if self.via == "queue":
            source, place, other = self.receiver, self.received_at, self.sender
        return (source.project, place.holder), (other.project, self.target), place.line


class Doubt(NamedTuple):
    """A gap that the join found in a project."""

    project: str
    gap: Gap


def unread_link(place: Place, reason: str, endpoints: Iterable[Endpoint]) -> Gap:
    """A gap that can hide requests to these alone. A gap names a route by its last word."""
    names = sorted({NAME.findall(f"{each.method} {each.url}")[-1] for each in endpoints})
    return Gap("unread_link", place.path, place.line, reason, ("REQUESTS",), tuple(names), holder=place.holder)
