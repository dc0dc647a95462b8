"""Whether the use of a method may run an override of it."""

from __future__ import annotations

from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Super


def skips_overrides(file: File, index: int, method: Symbol) -> bool:
    """Whether an expression names this very body: through `super`, or by a class's name as in `Shelf.fetch(self)`."""
    if method.definition.kind != "method":
        return False
    expr = file.exprs[index]
    if expr.op != Op.ATTRIBUTE:
        return expr.op == Op.SUPER
    receiver = file.exprs[expr.parts[0]]
    if receiver.op == Op.SUPER or (receiver.op == Op.SPECIAL and receiver.text == "super"):
        return True
    meaning = file.policy.meaning(file, expr.parts[0])
    # Naming a trait or an interface, as in `Display::fmt(x)`, still picks the implementation.
    is_named_class = meaning.symbol is not None and meaning.symbol.definition.kind in ("class", "struct")
    return is_named_class or isinstance(meaning.value, Super)
