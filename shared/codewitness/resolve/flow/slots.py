"""The cells through which files pass values to each other, and the rounds in which these are filled.

In a round, each file offers to slots what follows from their present values. Then every slot takes its offers at once.
So the order of the files plays no part, and a file whose slots fill as they did last time offers what it did then. An
update lets such a file sleep, and replays its offers from the history. It wakes the file in the first round in which
one of its slots departs from that history.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import blake2b
from itertools import chain, count
from typing import Final, TypeAlias

from msgspec import Raw, Struct, msgpack

from codewitness.resolve.flow.cells import Cell
from codewitness.resolve.flow.summary import HOLDERS, Name
from codewitness.resolve.flow.values import NOTHING, UNSEEN, Mark, Value, rank

MAX_VALUES: Final = 64
"""A slot keeps the first ones, and UNSEEN for the rest."""

_WANTED: Final = Mark("wanted")
"""What a reader offers. Until a slot has taken it, no file works out what else to offer."""

Offers: TypeAlias = dict[Value, int]
"""Each value with the number of one file that offered it."""


def fingerprint(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


class History(Struct, array_like=True):
    """An update decodes little of it."""

    values: list[Raw] = []
    """They include those that no slot holds any more."""
    slots: dict[int, Raw] = {}
    """A `_Past` for the fingerprint of each slot's name."""


class _Past(Struct, array_like=True, gc=False):
    limit: int
    taken: list[tuple[int, list[int], list[int]]]
    """A round, the places in `History.values` of the values that it took then, and the files that offered them."""


_encode = msgpack.Encoder().encode
_decode_value = msgpack.Decoder(Value).decode
_decode_past = msgpack.Decoder(_Past).decode


class Slot(Cell):
    __slots__ = ("id", "limit", "offers", "taken", "waiting")

    def __init__(self, slot_id: int, limit: int) -> None:
        self.values, self.listeners = NOTHING, []
        self.id, self.limit = slot_id, limit
        self.offers: Offers = {}
        self.taken: dict[int, Offers] = {}
        """By round. It is empty until the slot is wanted."""
        self.waiting: list[Callable[[], None]] = []

    def chosen(self) -> Offers:
        """The offers that are new, as far as there is room."""
        offers, room = self.offers, self.limit - len(self.values)
        if len(offers) <= room and self.values.isdisjoint(offers):
            return offers
        return {value: offers[value] for value in sorted(offers.keys() - self.values, key=rank)[: max(room, 0)]}

    def publish(self, offers: Offers) -> None:
        if _WANTED in offers:
            for action in self.waiting:
                action()
            self.waiting.clear()
        elif len(self.values) + len(offers) < self.limit:
            self.add(frozenset(offers))
        else:
            self.add(frozenset((*offers, UNSEEN)))


class Slots(dict[Name, Slot]):
    """A slot is made, or recalled from the history, when it is first named."""

    def __init__(self, history: History) -> None:
        self.awake: set[int] = set()
        """The numbers of the files whose offers are not to be replayed."""
        self.offered: dict[Slot, None] = {}
        """Those with offers in this round."""
        self._history = history
        self._round = 0
        self._recalled: dict[int, Slot] = {}
        self._values: dict[int, Value] = {}
        """Those of the history that are decoded."""
        self._expected: dict[int, dict[Slot, Offers]] = defaultdict(dict)
        """What the slots took last time, in this round and in those to come."""

    def __missing__(self, name: Name) -> Slot:
        slot_id = fingerprint(f"{name[0]}\0{name[1]}")
        if slot_id in self._history.slots:
            self._recall(slot_id)
        slot = self._recalled.get(slot_id) or Slot(slot_id, sys.maxsize if name[0] == HOLDERS else MAX_VALUES)
        self[name] = slot
        return slot

    def want(self, slot: Slot, file: int) -> None:
        slot.offers[_WANTED] = file
        self.offered[slot] = None

    def wake(self, file: int, slot_ids: Iterable[int]) -> None:
        """The slots that the file used last time are watched from now on, in case it no longer supplies them."""
        self.awake.add(file)
        for slot_id in self._history.slots.keys() & slot_ids:
            self._recall(slot_id)

    def _recall(self, slot_id: int) -> None:
        past = _decode_past(self._history.slots.pop(slot_id))
        slot = self._recalled[slot_id] = Slot(slot_id, past.limit)
        for round_number, places, files in past.taken:
            offers = {self._value_at(place): file for place, file in zip(places, files, strict=True)}
            if round_number < self._round:
                slot.taken[round_number] = offers
                slot.publish(offers)
            else:
                self._expected[round_number][slot] = offers

    def _value_at(self, place: int) -> Value:
        if place not in self._values:
            self._values[place] = _decode_value(self._history.values[place])
        return self._values[place]

    def departures(self) -> set[int]:
        """The ids of the slots that would not take what they did last time, if the round ended now."""
        expected = self._expected[self._round]
        for slot, offers in expected.items():
            slot.offers.update({value: file for value, file in offers.items() if file not in self.awake})
            self.offered[slot] = None
        return {slot.id for slot in self.offered if slot.chosen().keys() != expected.get(slot, {}).keys()}

    def end_round(self) -> bool:
        """Whether another is needed."""
        ended, offered = self._round, self.offered
        self._round, self.offered = ended + 1, {}
        self._expected.pop(ended, None)
        for slot in offered:
            if chosen := slot.chosen():
                slot.taken[ended] = chosen
            slot.offers = {}
        for slot in offered:
            if ended in slot.taken:
                slot.publish(slot.taken[ended])
        return bool(self.offered or self._expected)

    def history(self) -> History:
        """The one that it was given, brought up to date."""
        history = self._history
        places = defaultdict(count(len(history.values)).__next__, {value: at for at, value in self._values.items()})
        known = len(places)
        for slot in dict.fromkeys(chain(self.values(), self._recalled.values())):
            if slot.taken:
                taken = [
                    (round_number, [*map(places.__getitem__, offers)], [*offers.values()])
                    for round_number, offers in slot.taken.items()
                ]
                history.slots[slot.id] = Raw(_encode(_Past(slot.limit, taken)))
        history.values += [Raw(_encode(value)) for value in list(places)[known:]]
        return history
