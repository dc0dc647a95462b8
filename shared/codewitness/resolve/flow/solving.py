"""Solves the flows of all files together, following again only those of the files that an edit can affect."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import count, starmap

from msgspec import Struct, field, msgpack

from codewitness.resolve.flow.dependence import Topics, changed_topics
from codewitness.resolve.flow.hints import summary_of
from codewitness.resolve.flow.program import Program
from codewitness.resolve.flow.slots import History, Slots
from codewitness.resolve.flow.solver import Solver
from codewitness.resolve.flow.summary import Declarations, Flows, Hints, Solution, Summary, unpacked
from codewitness.resolve.flow.targets import targets_of
from codewitness.resolve.flow.values import Value

_HINTS_PATH = ""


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
    memory = msgpack.decode(earlier.memory, type=_Memory) if 2 * len(changed) < len(keys) else _Memory()
    if memory.hints_key != hinted.key:
        memory, changed = _Memory(hinted.key), [_HINTS_PATH, *summaries]
    run = _Run({**summaries, _HINTS_PATH: hinted}, memory)
    run.apply(changed)
    targets = {path: each for path, each in earlier.targets.items() if path in memory.files} | run.targets()
    run.remember()
    run.close()
    return Solution(keys, targets, msgpack.encode(memory))


class _Run:
    def __init__(self, summaries: Mapping[str, Summary], memory: _Memory) -> None:
        self._summaries = summaries
        self._asleep = memory.files
        self._program = Program(summaries)
        self._program.unpack([_HINTS_PATH])
        self._slots = Slots(memory.history)
        self._uses = cache(lambda packed: frozenset(array("Q", packed)))
        self._solvers: dict[str, Solver] = {}
        self._new_numbers = count(max((file.number for file in memory.files.values()), default=0) + 1)

    def apply(self, changed: list[str]) -> None:
        topics = self._changed_topics(changed) if self._asleep else set()
        self._wake(changed)
        self._wake_users(topics)
        is_busy = True
        while is_busy:
            while self._asleep and self._wake_users(self._slots.departures()):
                pass
            is_busy = self._slots.end_round()

    def _changed_topics(self, changed: list[str]) -> set[int]:
        old = {self._asleep[path].declarations for path in changed if path in self._asleep}
        new = {self._summaries[path].declarations for path in changed if path in self._summaries}
        unpack = partial(unpacked, of=Declarations)
        return changed_topics([*map(unpack, old - new)], [*map(unpack, new - old)], self._program)

    def _wake(self, paths: Iterable[str]) -> None:
        for path in paths:
            file = self._asleep.pop(path, None) or _File(next(self._new_numbers), b"", b"")
            self._slots.wake(file.number, array("Q", file.uses))
            if path in self._summaries:
                flows = unpacked(self._summaries[path].flows, Flows)
                self._solvers[path] = Solver(file.number, self._slots, self._program, flows)

    def _wake_users(self, changed: set[int]) -> bool:
        if not changed:
            return False
        paths = [path for path, file in self._asleep.items() if not changed.isdisjoint(self._uses(file.uses))]
        self._wake(paths)
        return bool(paths)

    def targets(self) -> dict[str, bytes]:
        """Those of the files that are awake."""
        found = {}
        answer = cache(partial(targets_of, self._program))
        for path, solver in self._solvers.items():
            answers = ((number, answer(callee.values, known)) for number, (callee, known) in solver.questions.items())
            if useful := {number: targets for number, targets in answers if targets}:
                found[path] = msgpack.encode(useful)
        return found

    def remember(self) -> None:
        """Brings the memory up to date."""
        topics = Topics()
        for path, solver in self._solvers.items():
            seen = set[Value]().union(*[cell.values for cell in solver.watched])
            members = [topics.of_members(*each) for each in solver.looked_up]
            names = starmap(topics.of_name, solver.names.items())
            uses = array("Q", solver.slot_ids.union(names, *map(topics.of_value, seen), *members))
            self._asleep[path] = _File(solver.number, self._summaries[path].declarations, uses.tobytes())
        self._slots.remember()

    def close(self) -> None:
        """Breaks the cycles among the cells, so that their memory is free at once."""
        for slot in self._slots.values():
            del slot.listeners, slot.waiting
        for each in (*self._solvers.values(), self._program):
            vars(each).clear()
