"""Names for what execution adds to a query."""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.verdict import RESERVED_PREFIX


class Names:
    """Makes variables that no user's query can have."""

    def __init__(self) -> None:
        self._count = 0

    def new(self) -> str:
        self._count += 1
        return f"{RESERVED_PREFIX}{self._count}"

    def of(self, pattern: t.NodePattern | t.EdgePattern | t.Path) -> t.Variable:
        """The pattern's variable, which it is given if it has none."""
        pattern.variable = pattern.variable or self.new()
        return t.Variable(pattern.variable)
