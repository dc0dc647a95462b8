"""Links a name, as a user wrote it, to one symbol of the index. It never picks among namesakes in silence."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.lookup.matching import matches
from codewitness.analyses.lookup.spelling import OUTSIDE, Spelling, read_spelling, segments
from codewitness.analyses.symbols import Symbol, definition_evidence, in_order, listed, vertices_of
from codewitness.analyses.walking import step
from codewitness.answer import Evidence, Notice, Outcome, Row
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

DEFINITIONS = ("Function", "Class", "Variable", "Module")
ANYTHING = (*DEFINITIONS, "External")
SUBJECTS = (*ANYTHING, "EnvVar", "Route", "Table", "Topic")
"""What a walk may start from."""

_SAME_IN_EVERY_PROJECT = ("External", "Topic", "Package")
_STAND_IN = re.compile(
    r"(?:^|/)(?:dist|build|out)/.*\.(?:[cm]?js|d\.ts)$|\.(?:gen|generated|pb)\.\w+$|(?:^|[/_.])mocks?[/_.]"
)
_MOST_NEAR_NAMES = 5
_MOST_CANDIDATES = 50
_LEAST_LIKENESS = 65


@dataclass(frozen=True)
class Target:
    """What a name stands for: one symbol with its overloads, or everything of a package."""

    symbols: tuple[Symbol, ...]
    title: str
    """How to name it in an answer. It links to this target again."""
    caveats: tuple[Notice, ...] = ()
    """Says so where the name was not taken to the letter."""

    @property
    def first(self) -> Symbol:
        return self.symbols[0]

    @property
    def ids(self) -> list[str]:
        return sorted({symbol.id for symbol in self.symbols})


class Unlinked(Exception):
    """A name fits several symbols, or none that will do. The registry turns this into an answer."""

    def __init__(
        self,
        outcome: Outcome,
        spelling: str,
        message: str,
        candidates: Sequence[Row] = (),
        evidence: Sequence[Evidence] = (),
    ) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.spelling = spelling
        self.candidates = list(candidates)
        self.evidence = list(evidence)


def link(reader: SnapshotReader, written: str, labels: Collection[str] = ANYTHING) -> Target:
    """The one symbol of these labels, to which `Folder` may be added, that a name stands for. Raises `Unlinked`."""
    if target := _link_exactly(reader, written, labels):
        return target
    if other := meanings(reader, written, (*DEFINITIONS, "Folder")):
        wanted = " or ".join(label.lower() for label in labels if label != "External") or "external"
        found = listed(f"the {group[0].kind} at {group[0].place}" for group in other)
        raise Unlinked("unanswerable", written, f"`{written}` is {found}, but this question needs a {wanted}.")
    near = _near(reader, read_spelling(written), labels)
    recased = [group for group in near if _differs_only_in_case(read_spelling(written), group[0])]
    if len(recased) == 1:
        title = unique_spelling(reader, recased[0][0])
        return Target(recased[0], title, (Notice("name_case", f"`{written}` was read as `{title}`."),))
    raise _unlinked(reader, "not_found", written, _missing(written, labels) + (" Near names:" if near else ""), near)


def _missing(written: str, labels: Collection[str]) -> str:
    if written.endswith("/") and "Folder" in labels:
        return f"The indexed code has no folder `{written}`."
    if set(labels) <= {"Route", "Table", "Topic"}:
        return f"The index has no {' or '.join(sorted(labels)).lower()} named `{written}`."
    return f"Nothing named `{written}` is defined, imported or called in the indexed code."


def meanings(reader: SnapshotReader, written: str, labels: Collection[str] = ANYTHING) -> list[tuple[Symbol, ...]]:
    """All that a name may stand for, the overloads of each together."""
    return _grouped(matches(reader, read_spelling(written), labels))


def shipped(reader: SnapshotReader, groups: Sequence[tuple[Symbol, ...]]) -> list[tuple[Symbol, ...]]:
    """Those that are no test, mock or output of a build. A folder must hold some other code."""
    network = network_of(reader)

    def is_shipped(symbol: Symbol) -> bool:
        if symbol.label == "Folder":
            vertices = [each for each in network.vertices if (each.path or "").startswith(symbol.qualified_name)]
        else:
            vertices = [network.vertices[number] for number in vertices_of(network, [symbol])]
        return any(not (each.is_test or _STAND_IN.search(each.path or "")) for each in vertices)

    return [group for group in groups if is_shipped(group[0])]


def unique_spelling(reader: SnapshotReader, symbol: Symbol) -> str:
    """A spelling that fits this symbol and its overloads, and nothing else."""
    if symbol.label == "Folder":
        options = [symbol.qualified_name, f"./{symbol.qualified_name}"]
    elif symbol.label == "External":
        options = [symbol.qualified_name, OUTSIDE + symbol.qualified_name]
    elif symbol.label in resources.RESOURCES:
        options = [symbol.name, f"{symbol.path}:{symbol.name}"] if symbol.path else [symbol.name]
    elif symbol.label == "Module":
        options = [symbol.path or symbol.qualified_name]
    else:
        owned = ".".join(segments(symbol.qualified_name)[-2:])
        options = [symbol.qualified_name, f"{symbol.path}:{symbol.name}", f"{symbol.path}:{owned}", symbol.place]
    if len(reader.snapshots) > 1:
        options = [each for option in options for each in (option, f"{option}@{symbol.project}")]
    labels = ANYTHING if symbol.label in ANYTHING else (symbol.label,)
    for option in options:
        if [group[0].identity for group in meanings(reader, option, labels)] == [symbol.identity]:
            return option
    return options[-1]


def _link_exactly(reader: SnapshotReader, written: str, labels: Collection[str]) -> Target | None:
    spelling = read_spelling(written)
    groups = meanings(reader, written, labels)
    if len(groups) > 1 and all(group[0].label == "External" for group in groups):
        message = f"`{written}` was read as all of {listed(f'`{group[0].qualified_name}`' for group in groups)}."
        return Target(tuple(chain(*groups)), written, (Notice("namesake", message),))
    if len(groups) > 1 and len(kept := _outermost(reader, shipped(reader, groups))) == 1:
        title = unique_spelling(reader, kept[0][0])
        others = listed(f"`{unique_spelling(reader, group[0])}`" for group in groups if group not in kept)
        return Target(kept[0], title, (Notice("namesake", f"`{written}` was read as `{title}`, not {others}."),))
    if len(groups) > 1:
        raise _unlinked(reader, "ambiguous", written, f"`{written}` fits {len(groups)} symbols. Which one?", groups)
    if groups:
        [symbols] = groups
        title = unique_spelling(reader, symbols[0])
        return Target(symbols, title, _notes(reader, spelling, symbols[0], title, labels))
    if "External" in labels and (outside := names.externals_under(reader, spelling.text)):
        return Target(tuple(outside), spelling.text)
    return None


def _outermost(reader: SnapshotReader, groups: list[tuple[Symbol, ...]]) -> list[tuple[Symbol, ...]]:
    """Of classes that share a name, a nested one goes by `Outer.Name`."""
    if any(group[0].label != "Class" for group in groups):
        return groups
    owned = step(reader, [group[0] for group in groups], ("DEFINES",), backwards=True)
    nested = {hop.origin for hop in owned if hop.reached.label != "Module"}
    return [group for group in groups if group[0] not in nested]


def _notes(
    reader: SnapshotReader, spelling: Spelling, found: Symbol, title: str, labels: Collection[str]
) -> tuple[Notice, ...]:
    """Say so where the name is also another kind of thing's, or is an inherited one."""
    if spelling.is_outside or not spelling.parts:
        return ()
    others = _passed_over(reader, spelling, found, labels)
    notes = [Notice("namesake", f"`{spelling.text}` was read as `{title}`, not {other}.") for other in others]
    if _is_inherited(reader, spelling, found):
        message = f"`{spelling.text}` is inherited: the answer is about `{title}`, whichever class it is used through."
        notes.append(Notice("inherited_member", message))
    return tuple(notes)


def _passed_over(reader: SnapshotReader, spelling: Spelling, found: Symbol, labels: Collection[str]) -> Iterator[str]:
    """A table or topic of the same name, or a library's symbol where the project has one, and the reverse."""
    for other in resources.of_labels(reader, labels):
        if other.name == spelling.text and other.label != found.label:
            yield f"the {other.kind} of that name"
    for other in names.named(reader, spelling.parts[-1]):
        is_across = (other.label == "External") != (found.label == "External") and other.label in labels
        is_named = spelling.text == other.qualified_name or (spelling.text == other.name and other.label == "Module")
        if is_across and is_named:
            yield f"`{unique_spelling(reader, other)}`"


def _is_inherited(reader: SnapshotReader, spelling: Spelling, found: Symbol) -> bool:
    if len(spelling.parts) < 2 or found.kind not in ("method", "constructor", "field"):
        return False
    owner = spelling.parts[-2]
    is_class = any(symbol.label == "Class" for symbol in names.named(reader, owner))
    return is_class and owner not in segments(found.qualified_name)


def _grouped(symbols: Iterable[Symbol]) -> list[tuple[Symbol, ...]]:
    groups: dict[tuple[str, ...], list[Symbol]] = defaultdict(list)
    for symbol in in_order(symbols):
        is_shared = symbol.label in _SAME_IN_EVERY_PROJECT
        groups[(symbol.label, symbol.qualified_name) if is_shared else symbol.identity].append(symbol)
    return [tuple(group) for group in groups.values()]


def _unlinked(
    reader: SnapshotReader, outcome: Outcome, written: str, message: str, groups: Sequence[tuple[Symbol, ...]]
) -> Unlinked:
    shown = [group[0] for group in groups[:_MOST_CANDIDATES]]
    candidates = [{**symbol.row(), "symbol": unique_spelling(reader, symbol)} for symbol in shown]
    lines = [f"- `{row['symbol']}` ({symbol.place})" for row, symbol in zip(candidates, shown, strict=True)]
    if len(groups) > len(shown):
        lines.append(f"- and {len(groups) - len(shown)} more: put its class or file before the name")
    evidence = definition_evidence(reader, candidates)
    return Unlinked(outcome, written, "\n".join([message, *lines]), candidates, evidence)


def _near(reader: SnapshotReader, spelling: Spelling, labels: Collection[str]) -> list[tuple[Symbol, ...]]:
    """The symbols whose names are most like the one written, best first."""
    from rapidfuzz import fuzz

    is_file = spelling.file is not None and not (spelling.is_in_file and spelling.parts)
    parts = segments((spelling.file or "").rpartition(".")[0]) if is_file else spelling.parts
    if not parts:
        return []
    close = near_words(parts[-1], names.all_names(reader, ("Module",) if is_file else labels), 4 * _MOST_NEAR_NAMES)
    found = [symbol for name in close for symbol in names.named(reader, name)]
    found += [folder for folder in names.folders(reader) if near_words(parts[-1], [folder.name], 1)]
    found += [each for each in resources.of_labels(reader, labels) if near_words(spelling.text, [each.name], 1)]
    wanted = ".".join(parts).lower()

    def likeness(group: tuple[Symbol, ...]) -> float:
        return fuzz.ratio(wanted, ".".join(segments(group[0].qualified_name)[-len(parts) :]).lower())

    groups = _grouped(symbol for symbol in found if symbol.label in labels and symbol.kind != "constructor")
    return sorted(groups, key=likeness, reverse=True)[:_MOST_NEAR_NAMES]


def near_words(word: str, choices: Sequence[str], most: int = _MOST_NEAR_NAMES) -> list[str]:
    """The choices that are most like a word, best first."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        word, choices, scorer=fuzz.ratio, processor=str.lower, limit=most, score_cutoff=_LEAST_LIKENESS
    )
    return [choice for choice, _, _ in found]


def _differs_only_in_case(spelling: Spelling, symbol: Symbol) -> bool:
    written = segments(spelling.text.lower())
    whole = segments((symbol.path or "") if spelling.file else symbol.qualified_name)
    return tuple(part.lower() for part in whole[-len(written) :]) == written
