"""What the extractor and the policy agree on, beyond the facts that every language has."""

from __future__ import annotations

from typing import Final

from codewitness.graph.facts import Definition

ANNOTATION: Final = 3
"""The role of an attribute's name, which is never looked up."""

# The texts of SPECIAL expressions. A macro's is its name with `!`.
TRY: Final = "?"  # value
AWAIT: Final = "await"  # value
ELEMENT: Final = "for"  # iterable
DEREF: Final = "*"  # value
DEREF_TWICE: Final = "**"  # value
ASSIGN: Final = "="  # target, value
PAYLOAD: Final = "."  # followed by a field's name or place; the path of a pattern, the value that it matches

# Types that have syntax instead of a name.
SLICE: Final = "slice"
ARRAY: Final = "array"
POINTER: Final = "ptr"
ALL_OF: Final = "+"  # *bounds
HIDDEN: Final = "impl"  # the type behind an `impl Trait`, listed among its bounds
QUALIFIED: Final = "as"  # type, trait
EQUALS: Final = "="  # followed by the name of an associated type; its value

METAVARIABLE: Final = "Metavariable__"
"""Stands for the `$` in a macro's rule, so that the rule parses."""

UNWRAPPING: Final = "unwrapping macros"
"""The note that lists the macros which do what `?` does."""
CONDITIONS: Final = "cfg {} {}"
"""The note that lists when a name is compiled: by its binding's position and name, or by a glob's place and `*`."""
BORROWS: Final = ("&", "&mut")
"""The notes that list which expressions and types are references. An impl block for one has it as a modifier."""

WHERE: Final = "where "
"""Followed by a type variable, the name to which a scope binds that variable's bounds."""


def borrow_of(block: Definition) -> str:
    """Which kind of reference an impl block is for, if any."""
    return next((kind for kind in BORROWS if kind in block.modifiers), "")
