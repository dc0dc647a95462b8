"""The callers that a query over CALLS cannot find, because their calls were not bound."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from codewitness.cypher.callees import named_callees

if TYPE_CHECKING:
    from codewitness.answer import Notice
    from codewitness.snapshot.reader import SnapshotReader


def missed_callers(
    reader: SnapshotReader, cypher: str | None, parameters: Mapping[str, Any] | None = None
) -> list[Notice]:
    """The caveat `unresolved_calls`, if the query follows CALLS into a name that unbound calls use too."""
    names = named_callees(cypher, parameters or {}) if cypher else None
    if not names:
        return []
    # Most queries name no callee, and a one-shot command pays for importing the analyses.
    from codewitness.analyses.caveats import unresolved_calls_named

    return unresolved_calls_named(reader, [(each.project, name) for each in reader.snapshots for name in names])
