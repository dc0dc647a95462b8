"""Finds the consumers of each message that is published."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from codewitness.graph.gaps import Gap
from codewitness.graph.links.directory import Directory
from codewitness.graph.links.link import Doubt, Link, Unit
from codewitness.graph.ports import Message, Ports, Text
from codewitness.graph.url_patterns import HOLE

AMQP = "amqp"


class Topic(NamedTuple):
    broker: str
    exchange: str
    key: str

    @property
    def name(self) -> str:
        return (self.key or self.exchange).replace(HOLE, "{}")

    @property
    def node_key(self) -> str:
        return ":".join(filter(None, self)).replace(HOLE, "{}")

    @property
    def is_known(self) -> bool:
        """A key such as `orders.{}` says enough to be listed, and to fit a wildcard."""
        return HOLE not in self.exchange and bool(self.exchange or self.key.replace(HOLE, "").strip(".:/-_"))

    @property
    def is_pattern(self) -> bool:
        return any(mark in self.key for mark in "*#>+") or (bool(self.exchange) and not self.key)

    def takes(self, sent: Topic) -> bool:
        """Whether a subscription to this gets what is published to the other."""
        if self[:2] != sent[:2] or HOLE in self.key:
            return False
        if self.broker == AMQP and self.exchange:
            # A binding with no key is that of a fanout exchange.
            return not self.key or _fits(self.key.split("."), sent.key.split("."), "*", "#")
        if self.broker == "nats":
            return _fits(self.key.replace(">", "*.>").split("."), sent.key.split("."), "*", ">")
        if self.broker == "mqtt":
            return _fits(self.key.split("/"), sent.key.split("/"), "+", "#")
        return fnmatchcase(sent.key, self.key) if self.broker == "redis" else self == sent


def _fits(pattern: list[str], given: list[str], one: str, many: str) -> bool:
    matched = {0}
    for word in pattern:
        if word == many:
            matched = set(range(min(matched), len(given) + 1))
        else:
            matched = {at + 1 for at in matched if at < len(given) and word in (one, given[at])}
        if not matched:
            return False
    return len(given) in matched


class Party(NamedTuple):
    """A publisher or consumer, with its settings filled in."""

    unit: Unit
    message: Message
    topic: Topic


class Queues:
    def __init__(self, ports: Mapping[str, Ports], directory: Directory) -> None:
        self._directory = directory
        self._bound: dict[tuple[str, ...], list[Topic]] = defaultdict(list)
        for project, own in ports.items():
            for binding in own.bindings:
                unit = directory.unit_of(project, binding.path)
                topic = Topic(AMQP, self._name(binding.exchange, unit), self._name(binding.pattern, unit))
                self._bound[_queue(self._name(binding.queue, unit), project, binding.path)].append(topic)
        self.parties = [
            party
            for project, own in ports.items()
            for message in own.messages
            for party in self._parties(directory.unit_of(project, message.place.path), message)
        ]

    def _name(self, text: Text, unit: Unit) -> str:
        readings = self._directory.readings(text, unit)
        name = next((each for each in readings if HOLE not in each), readings[0])
        # SQS names a queue by a URL that ends in its name.
        return name.rpartition("/")[2] if "://" in name else name

    def _parties(self, unit: Unit, message: Message) -> list[Party]:
        topic = Topic(message.broker, self._name(message.exchange, unit), self._name(message.topic, unit))
        topics = [topic]
        if message.broker == AMQP and message.role == "consumes" and not topic.exchange:
            topics = self._bound.get(_queue(topic.key, unit.project, message.place.path), topics)
        return [Party(unit, message, each) for each in dict.fromkeys(topics)]

    def join(self) -> Iterator[Link | Doubt]:
        exact, patterns = self._subscriptions()
        for party in self.parties:
            topic = party.topic
            if (not topic.is_known or HOLE in topic.key) and not party.message.is_test:
                yield _doubt(party)
            if party.message.role == "publishes" and topic.is_known:
                takers = [each for each in patterns if each.topic.takes(topic)]
                if HOLE not in topic.key:
                    takers += exact.get(topic, [])
                yield from (_link(party, each) for each in takers)

    def _subscriptions(self) -> tuple[dict[Topic, list[Party]], list[Party]]:
        """The consumers of each topic, and those with a wildcard."""
        exact: dict[Topic, list[Party]] = defaultdict(list)
        patterns: list[Party] = []
        for party in self.parties:
            if party.message.role == "consumes" and party.topic.is_known:
                (patterns if party.topic.is_pattern else exact[party.topic]).append(party)
                if party.topic.exchange and not party.message.exchange:
                    # Every queue is also bound to the default exchange, under its own name.
                    exact[Topic(AMQP, "", self._name(party.message.topic, party.unit))].append(party)
        return exact, patterns


def _queue(name: str, project: str, path: str) -> tuple[str, ...]:
    """A queue that the broker names is taken for the one that the same file binds."""
    return (name,) if name and HOLE not in name else (project, path)


def _link(sender: Party, receiver: Party) -> Link:
    topic, sent, received = sender.topic, sender.message, receiver.message
    ends = sender.unit, sent.place, receiver.unit, received.place
    is_test, own = sent.is_test or received.is_test, f"Topic:{receiver.topic.node_key}"
    return Link("queue", topic.name, *ends, "CONSUMES", f"Topic:{topic.node_key}", is_test, stand_in=own)


def _doubt(party: Party) -> Doubt:
    place, role = party.message.place, party.message.role
    reason = f"only a run would tell which topic this {role}"
    gap = Gap("runtime_value", place.path, place.line, reason, hides=(role.upper(), "Topic"), holder=place.holder)
    return Doubt(party.unit.project, gap)
