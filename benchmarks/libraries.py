"""flask and werkzeug as two projects, against the two indexed as one: the edges that lead from flask into werkzeug."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from benchmarks.common import corpus, report
from codewitness import Codewitness
from codewitness.snapshot.network import network_of

_RELATIONSHIPS = ("CALLS", "INSTANTIATES", "INHERITS_FROM", "OVERRIDES")


def crossing_edges(witness: Codewitness, projects: list[str]) -> set[tuple[str, str, str]]:
    with witness.session(projects) as reader:
        network = network_of(reader)
    found = set()
    for number, source in enumerate(network.vertices):
        for arc in network.outgoing(number, *_RELATIONSHIPS):
            target = network.vertices[arc.target]
            is_from_flask = network.project(number) == "flask" or (source.path or "").startswith("flask/")
            if is_from_flask and "src/werkzeug/" in (target.path or ""):
                found.add((source.id.replace(":flask/", ":"), arc.type, target.id.replace(":werkzeug/", ":")))
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Codewitness(home=Path(scratch, "home"), embeddings=False) as witness:
        both = Path(scratch, "both")
        for name, version in (("flask", "3.1.0"), ("werkzeug", "3.1.3")):
            witness.index(shutil.copytree(corpus(f"{name}=={version}"), both / name))
        witness.index(both)
        joined, whole = crossing_edges(witness, ["flask", "werkzeug"]), crossing_edges(witness, ["both"])
    report("Edges from flask into werkzeug", f"{len(joined & whole)} of {len(whole)}, and {len(joined - whole)} more")
    for edge in sorted(joined ^ whole):
        print("  missing:" if edge in whole else "  more:", *edge)


if __name__ == "__main__":
    main()
