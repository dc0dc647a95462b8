"""Answers plain-English questions about code, with proof.

The names in `__all__` are the public interface. Each is imported when it is first used.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from codewitness.answer import Record
    from codewitness.client import Codewitness
    from codewitness.errors import (
        CodewitnessError,
        Conflict,
        InvalidInput,
        InvalidSettings,
        ModelError,
        NotFound,
        QueryFailed,
        QueryTimeout,
        SourceError,
        StoreUnavailable,
        UnknownProject,
    )
    from codewitness.graph.vocabulary import SCHEMA
    from codewitness.llm.examples import few_shot_examples
    from codewitness.llm.extraction import extract_cypher
    from codewitness.llm.generator import CypherGenerator
    from codewitness.llm.repair import repair_cypher, validate_cypher
    from codewitness.llm.tool_specs import cypher_tool_spec
    from codewitness.schema import Schema
    from codewitness.settings import Settings
    from codewitness.text.formatting import format_rows

__all__ = [
    "SCHEMA",
    "Codewitness",
    "CodewitnessError",
    "Conflict",
    "CypherGenerator",
    "InvalidInput",
    "InvalidSettings",
    "ModelError",
    "NotFound",
    "QueryFailed",
    "QueryTimeout",
    "Record",
    "Schema",
    "Settings",
    "SourceError",
    "StoreUnavailable",
    "UnknownProject",
    "cypher_tool_spec",
    "extract_cypher",
    "few_shot_examples",
    "format_rows",
    "repair_cypher",
    "validate_cypher",
]

_HOMES = {
    "Codewitness": "client",
    "CypherGenerator": "llm.generator",
    "Record": "answer",
    "SCHEMA": "graph.vocabulary",
    "Schema": "schema",
    "Settings": "settings",
    "cypher_tool_spec": "llm.tool_specs",
    "extract_cypher": "llm.extraction",
    "few_shot_examples": "llm.examples",
    "format_rows": "text.formatting",
    "repair_cypher": "llm.repair",
    "validate_cypher": "llm.repair",
}
"""The rest are errors."""


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'errors')}"), name)
