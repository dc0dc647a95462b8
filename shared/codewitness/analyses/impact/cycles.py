"""Import cycles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with, chain_of, first_vertices
from codewitness.analyses.symbols import Symbol, counted
from codewitness.answer import Answer
from codewitness.snapshot.network import network_of
from codewitness.snapshot.traversal import Step, loops, shortest_loop, step_back

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_EXAMPLES = 10
_COUNT_DEFERRED = "Also count the imports that do not run at load time: in functions, or for type checking alone."


class Timing(Arguments, frozen=True):
    deferred: Annotated[bool, Meta(description=_COUNT_DEFERRED)] = False


def import_cycles(reader: SnapshotReader, arguments: Timing) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)

    def importers(module: int) -> list[Step]:
        arcs = network.incoming(module, "IMPORTS")
        return [step_back(arc) for arc in arcs if arguments.deferred or "is_deferred" not in arc.flags]

    when = "" if arguments.deferred else " at load time"
    groups = [group for group in loops(network.labelled("Module"), importers) if any(map(only.keeps, group))]
    check = only.gap_check().all_of(("IMPORTS",))
    if not groups:
        prose = f"No module imports itself{when}, directly or through others."
        return check.qualify(answer_with(reader, [], 0, prose, only.caveats))
    groups.sort(key=lambda group: (-len(group), min(group)))
    numbers = {module: at for at, group in enumerate(groups) for module in sorted(group) if only.keeps(module)}
    hits: list[Hit] = []
    examples: dict[int, str] = {}
    for module in first_vertices(reader, network, list(numbers), numbers.get):
        at = numbers[module]
        chain = chain_of(network, reversed(shortest_loop(network, module, groups[at], importers)))
        paths = [str(edge.path) for edge in chain]
        columns = {"cycle": at + 1, "via": " -> ".join([*paths, paths[0]])}
        hits.append(Hit(Symbol.from_vertex(network, module), columns, chain))
        sites = " -> ".join(f"{edge.path}:{edge.line}" for edge in chain)
        examples.setdefault(at, f"- {counted(len(groups[at]), 'module')}, as in {sites} -> {paths[0]}")
    heading = f"Groups of modules that import one another{when}: {len(groups)}."
    prose = "\n".join([heading, *list(examples.values())[:_MOST_EXAMPLES]])
    return check.qualify(answer_with(reader, hits, len(numbers), prose, only.caveats))


IMPORT_CYCLES = Analysis(
    "import_cycles",
    "The groups of modules that import one another.",
    Timing,
    import_cycles,
    lambda asked: (
        "Are there import cycles, counting deferred imports?" if asked.deferred else "Are there import cycles?"
    ),
)
