"""The gate, which lets through only bounded, read-only Cypher that fits the schema."""

from codewitness.cypher.gate import check
from codewitness.cypher.verdict import Limits, Problem, Verdict

__all__ = ["Limits", "Problem", "Verdict", "check"]
