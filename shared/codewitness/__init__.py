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
    from codewitness.schema import SCHEMA, Schema
    from codewitness.settings import Settings
    from codewitness.toolkit import (
        CypherGenerator,
        cypher_tool_spec,
        extract_cypher,
        few_shot_examples,
        format_rows,
        repair_cypher,
        validate_cypher,
    )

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

_HOMES = {"Codewitness": "client", "Record": "answer", "SCHEMA": "schema", "Schema": "schema", "Settings": "settings"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    errors = import_module(f"{__name__}.errors")
    return getattr(
        errors if hasattr(errors, name) else import_module(f"{__name__}.{_HOMES.get(name, 'toolkit')}"), name
    )
