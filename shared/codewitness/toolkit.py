"""The parts of the pipeline that are useful alone, for programs that drive a model of their own."""

from __future__ import annotations

from codewitness.answering.examples import few_shot_examples
from codewitness.answering.extract import extract_cypher
from codewitness.answering.generate import CypherGenerator
from codewitness.answering.repair import repair_cypher, validate_cypher
from codewitness.answering.specs import cypher_tool_spec
from codewitness.formatting import format_rows

__all__ = [
    "CypherGenerator",
    "cypher_tool_spec",
    "extract_cypher",
    "few_shot_examples",
    "format_rows",
    "repair_cypher",
    "validate_cypher",
]
