"""Running a query through the gate, and comparing the rows of two engines."""

import json

from codewitness.answer import Steps
from codewitness.cypher import check
from codewitness.snapshot.querying import run_checked


def _run(store, ref, cypher, parameters):
    verdict, steps = check(cypher, parameters=parameters), Steps()
    assert not verdict.errors, verdict.errors
    result = run_checked(store, [ref], {ref.project: "0" * 40}, verdict, parameters, timeout=120, steps=steps)
    return result, next(step for step in steps.items if step["stage"] == "query")


def answer(store, ref, cypher, **parameters):
    return _run(store, ref, cypher, parameters)[0].rows


def executed(store, ref, cypher):
    """The step that holds the query as it reached the engine."""
    return _run(store, ref, cypher, {})[1]


def unordered(value):
    """With every list sorted, for where Cypher defines no order. JSON text tells 1 from 1.0 and true."""
    if isinstance(value, list):
        return sorted(json.dumps(unordered(item), sort_keys=True) for item in value)
    return {key: unordered(item) for key, item in value.items()} if isinstance(value, dict) else value
