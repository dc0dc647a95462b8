"""From a project's source to its published graph.

Names are imported on first use: a question needs only `is_current`, and must not pay for the parsers.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from codewitness.indexing.summary import IndexSummary, Progress, SkippedFile
from codewitness.indexing.version import indexer_version, is_current

if TYPE_CHECKING:
    from codewitness.indexing.history import graph_of
    from codewitness.indexing.runs import delete_project_data, index_project, rebuild, scrub
    from codewitness.indexing.sweeping import sweep_caches

__all__ = [
    "IndexSummary",
    "Progress",
    "SkippedFile",
    "delete_project_data",
    "graph_of",
    "index_project",
    "indexer_version",
    "is_current",
    "rebuild",
    "scrub",
    "sweep_caches",
]
_MODULES = {"graph_of": ".history", "sweep_caches": ".sweeping"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".runs"), __name__), name)
