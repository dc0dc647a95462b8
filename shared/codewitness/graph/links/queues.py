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
_NEST = "nest"
_UNDER_NEST = ("kafka", "nats", "redis", "mqtt")
"""Nest sends through one of these with the pattern as the topic, and its set-up says which."""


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
                    takers += [each for alike in _spellings(topic) for each in exact.get(alike, [])]
                yield from (_link(party, each) for each in takers)
        yield from self._unbound()

    def _unbound(self) -> Iterator[Doubt]:
        """A queue may be bound to an exchange by hand, or in the broker's own settings."""
        parties = [each for each in self.parties if each.topic.broker == AMQP and not each.message.is_test]
        published = {each.topic for each in parties if each.message.role == "publishes" and each.topic.is_known}
        consumers = [each for each in parties if each.message.role == "consumes"]
        exchanges = {each.exchange for each in published} - {"", *(each.topic.exchange for each in consumers)}
        for unit, message, topic in consumers if exchanges else ():
            if topic.is_known and not topic.exchange and topic not in published:
                reason = f"no binding of the queue {topic.name} was found, nor any of the exchange {min(exchanges)}"
                place = message.place
                gap = Gap("unread_link", place.path, place.line, reason, ("CONSUMES", "Topic"), holder=place.holder)
                yield Doubt(unit.project, gap)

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


def _spellings(topic: Topic) -> list[Topic]:
    others = _UNDER_NEST if topic.broker == _NEST else [_NEST] if topic.broker in _UNDER_NEST else []
    return [topic, *(topic._replace(broker=each) for each in others)]


def _queue(name: str, project: str, path: str) -> tuple[str, ...]:
    """A queue that the broker names is taken for the one that the same file binds."""
    return (name,) if name and HOLE not in name else (project, path)


def _link(sender: Party, receiver: Party) -> Link:
    topic, sent, received = sender.topic, sender.message, receiver.message
    ends = sender.unit, sent.place, receiver.unit, received.place
    is_test, own = sent.is_test or received.is_test, f"Topic:{receiver.topic.node_key}"
    is_inferred = sent.broker != received.broker
    return Link("queue", topic.name, *ends, "CONSUMES", f"Topic:{topic.node_key}", is_test, is_inferred, own)


def _doubt(party: Party) -> Doubt:
    place, role = party.message.place, party.message.role
    reason = f"only a run would tell which topic this {role}"
    gap = Gap("runtime_value", place.path, place.line, reason, hides=(role.upper(), "Topic"), holder=place.holder)
    return Doubt(party.unit.project, gap)
