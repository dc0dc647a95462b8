"""The gate: parse a query, run the passes over it, and print what they leave."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from codewitness.cypher.columns import keep_column_names
from codewitness.cypher.lexer import Refusal
from codewitness.cypher.parser import parse
from codewitness.cypher.passes import (
    allowlists,
    bounds,
    comparisons,
    dialect,
    directions,
    labels,
    properties,
    values,
    variables,
)
from codewitness.cypher.printer import show
from codewitness.cypher.verdict import Limits, Review, Verdict
from codewitness.graph.vocabulary import SCHEMA
from codewitness.schema import Schema

_MAX_ERRORS = 20
_DEFAULT_LIMITS = Limits()

_PASSES = (
    allowlists.refuse_reserved_names,
    allowlists.require_parameters,
    allowlists.allow_strict_clauses,
    allowlists.allow_procedures,
    labels.mend_labels,
    dialect.mend_old_syntax,
    dialect.mend_shortest_paths,
    allowlists.allow_functions,
    properties.mend_properties,
    values.refuse_lists_as_text,
    comparisons.mend_null_tests,
    comparisons.check_types,
    values.check_patterns,
    values.mend_kinds,
    directions.mend_directions,
    variables.check_variables,
    variables.check_columns,
    variables.check_aggregates,
    bounds.bound_paths,
    bounds.bound_ranges,
    bounds.bound_rows,
)


def check(
    text: str, *, schema: Schema = SCHEMA, limits: Limits = _DEFAULT_LIMITS, parameters: Mapping[str, Any] | None = None
) -> Verdict:
    """Accept, repair or reject a query. Any text gets a verdict.

    Without `parameters` their values are not judged; running the query judges them.
    """
    review = Review(text, schema, limits, parameters)
    try:
        cypher = _mended(review)
    except Refusal as refusal:
        review.reject(refusal.at, refusal.code, refusal.message)
    except RecursionError:
        review.reject(0, "too_deep", "The query or one of its parameters nests too deeply.")
    if review.errors:
        errors = sorted(review.errors, key=lambda error: (error.line, error.column))
        return Verdict("reject", None, review.repairs, errors[:_MAX_ERRORS], limits=limits)
    return Verdict("repair" if review.repairs else "accept", cypher, review.repairs, [], review.caveats, limits)


def _mended(review: Review) -> str:
    query = parse(review.text)
    bounds.bound_size(query)
    keep_column_names(query, review.text)
    for run in _PASSES:
        run(query, review)
    cypher = show(query)
    if not review.errors:
        # Printing and repairs can take a query past the caps, which it must meet again when it runs.
        bounds.bound_size(parse(cypher))
    return cypher
