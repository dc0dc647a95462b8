from pathlib import Path

from codewitness.answer import Steps
from codewitness.cypher import Limits, check
from codewitness.snapshot.querying import run_checked
from tests.stores.graph.shop_graph import shop_graph

READS = (Path(__file__).parent / "reads.cypher").read_text().splitlines()
UNLIMITED = Limits(max_rows=100_000)


class Engine:
    """A store with two projects whose graphs differ only in the project's name."""

    def __init__(self, store):
        self.store = store
        self.refs = {project: store.write(shop_graph(project), live=None, fence=1) for project in ("shop", "rival")}

    def run(self, cypher, parameters=None, *, projects=("shop",), limits=UNLIMITED):
        verdict, steps = check(cypher, limits=limits), Steps()
        refs, commits = [self.refs[name] for name in projects], {name: f"{name}-commit" for name in projects}
        result = run_checked(self.store, refs, commits, verdict, parameters, timeout=120, steps=steps)
        assert len(steps.items) == 1, steps.items[0]["error"]
        return result

    def run_as_written(self, cypher):
        """With no scope, so only the embedded engine, which has a database a project, gives one project's rows."""
        return self.store.read([self.refs["shop"]], cypher, {}, timeout=120)
