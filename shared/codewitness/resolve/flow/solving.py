"""Solves the flows of all files together, following again only those of the files that an edit can affect."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import count, starmap

from msgspec import Struct, field, msgpack
from msgspec.structs import replace

from codewitness.resolve.flow.binding import Solution, Targets
from codewitness.resolve.flow.dependence import Topics, changed_topics
from codewitness.resolve.flow.hints import summary_of
from codewitness.resolve.flow.program import Program
from codewitness.resolve.flow.slots import History, Slots
from codewitness.resolve.flow.solver import Solver
from codewitness.resolve.flow.summary import Declarations, Flows, Hints, Summary, unpacked
from codewitness.resolve.flow.targets import heirs_lacking, targets_of
from codewitness.resolve.flow.values import Value

_HINTS_PATH = ""
_FEW_CHANGES = 4
"""Searching every file's packed uses for so many is quicker than unpacking them."""


class _File(Struct, array_like=True, gc=False):
    number: int
    declarations: bytes
    uses: bytes
    """An array of the fingerprints of its slots and topics."""


class _Memory(Struct, array_like=True):
    hints_key: bytes = b""
    files: dict[str, _File] = {}
    history: History = field(default_factory=History)


def solve(summaries: Mapping[str, Summary], hints: Hints, earlier: Solution) -> Solution:
    keys = {path: summary.key for path, summary in summaries.items()}
    changed = sorted(path for path in keys | earlier.keys if keys.get(path) != earlier.keys.get(path))
    hinted = summary_of(hints, summaries)
    is_worth_replaying = earlier.memory and len(changed) < len(keys) / 2
    memory = msgpack.decode(earlier.memory, type=_Memory) if is_worth_replaying else _Memory()
    if memory.hints_key != hinted.key:
        memory, changed = _Memory(hinted.key), [_HINTS_PATH, *summaries]
    run = _Run({**summaries, _HINTS_PATH: hinted}, memory)
    run.apply(changed)
    targets = {path: each for path, each in earlier.targets.items() if path in run.asleep} | run.targets()
    memory = _Memory(hinted.key, run.asleep | run.files(), run.slots.history())
    run.close()
    return Solution(keys, targets, msgpack.encode(memory))


class _Run:
    def __init__(self, summaries: Mapping[str, Summary], memory: _Memory) -> None:
        self.asleep = memory.files
        self.slots = Slots(memory.history)
        self._summaries = summaries
        self._program = Program(summaries)
        # Its declarations replace those of the files.
        self._program.unpack([_HINTS_PATH])
        self._solvers: dict[str, Solver] = {}
        self._uses = cache(lambda packed: frozenset(array("Q", packed)))
        self._new_numbers = count(max((file.number for file in memory.files.values()), default=0) + 1)

    def apply(self, changed: list[str]) -> None:
        topics = self._changed_topics(changed) if self.asleep else set()
        self._wake(changed)
        self._wake(self._users_of(topics))
        while True:
            while self.asleep and (users := self._users_of(self.slots.departures())):
                self._wake(users)
            if not self.slots.end_round():
                return

    def _changed_topics(self, changed: list[str]) -> set[int]:
        old = {self.asleep[path].declarations for path in changed if path in self.asleep}
        new = {self._summaries[path].declarations for path in changed if path in self._summaries}
        unpack = partial(unpacked, of=Declarations)
        return changed_topics([*map(unpack, old - new)], [*map(unpack, new - old)], self._program)

    def _wake(self, paths: Iterable[str]) -> None:
        for path in paths:
            file = self.asleep.pop(path, None) or _File(next(self._new_numbers), b"", b"")
            self.slots.wake(file.number, array("Q", file.uses))
            if path in self._summaries:
                flows = unpacked(self._summaries[path].flows, Flows)
                self._solvers[path] = Solver(file.number, self.slots, self._program, flows)

    def _users_of(self, changed: set[int]) -> list[str]:
        files = self.asleep.items() if changed else ()
        if len(changed) <= _FEW_CHANGES:
            packed = [array("Q", [each]).tobytes() for each in changed]
            return [path for path, file in files if any(each in file.uses for each in packed)]
        return [path for path, file in files if not changed.isdisjoint(self._uses(file.uses))]

    def targets(self) -> dict[str, bytes]:
        """Those of the files that are awake."""
        found = {}
        answer = cache(partial(targets_of, self._program))
        for path, solver in self._solvers.items():
            answers = ((number, answer(callee.values, known)) for number, (callee, known) in solver.questions.items())
            useful = {number: targets for number, targets in answers if targets}
            for number, (receivers, name) in solver.receivers.items():
                if heirs := heirs_lacking(self._program, receivers.values, name):
                    useful[number] = replace(useful.get(number, Targets([], [], is_open=False)), heirs=heirs)
            if useful:
                found[path] = msgpack.encode(useful)
        return found

    def files(self) -> dict[str, _File]:
        """Those that are awake."""
        found, topics = {}, Topics()
        for path, solver in self._solvers.items():
            seen = set[Value]().union(*[cell.values for cell in solver.watched])
            members = [topics.of_members(*each) for each in solver.looked_up]
            names = starmap(topics.of_name, solver.names.items())
            uses = array("Q", solver.slot_ids.union(names, *map(topics.of_value, seen), *members))
            found[path] = _File(solver.number, self._summaries[path].declarations, uses.tobytes())
        return found

    def close(self) -> None:
        """Breaks the cycles among the cells, so that their memory is free at once."""
        for slot in self.slots.values():
            del slot.listeners, slot.waiting
        for each in (*self._solvers.values(), self._program):
            vars(each).clear()
