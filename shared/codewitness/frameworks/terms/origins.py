"""Follows an expression to where its value was written: through variables, imports, objects and loops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from codewitness.graph.facts import Binding, Expr, Op, Role, ScopeKind
from codewitness.resolve.incremental.uses import EVERYTHING
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.values import Namespace

if TYPE_CHECKING:
    from codewitness.frameworks.terms.term import Term

SCRIPTS = ("javascript", "typescript")
_STEPS = range(40)
_MAX_PARTS = 64
_REFERRING_OPS = frozenset({Op.NAME, Op.ATTRIBUTE, Op.IMPORTED, Op.IMPORT, Op.SPECIAL})
MAY_HAVE_A_SOURCE = _REFERRING_OPS | {Op.PARAMETER, Op.ELEMENT, Op.ITEM, Op.AWAIT, Op.CAST}
_LOOPS = frozenset({"forEach", "map"})


def in_each_turn(call: Term) -> list[Term]:
    """A call once for each item of the literal collection that its arguments loop over, or else just once."""
    loops, pending = {}, call.parts
    for term in pending:
        found = term.origin()
        if (iterable := _iterated(found)) is not None:
            loops[iterable.at] = iterable
        elif found.file is call.file and found.op not in (Op.DEFINITION, Op.PARAMETER) and len(pending) < _MAX_PARTS:
            pending += found.parts
    items = _looped_items(*loops.values()) if len(loops) == 1 else None
    return [call] if items is None else [call.in_turn(turn) for turn in range(len(items))]


def _iterated(term: Term) -> Term | None:
    """The collection whose items a loop's variable, or the parameter of a `forEach`, stands for."""
    if term.op == Op.ELEMENT:
        return term.part(0)
    if term.op != Op.PARAMETER or term.expr.parts[1]:
        return None
    call = term.beside(term.defined.definition.context)
    return call.receiver if call.method in _LOOPS else None


def _looped_items(iterable: Term) -> list[Term] | None:
    items = iterable.in_turn(-1).listed()
    return None if items is None or any(each.op == Op.SPREAD for each in items) else items


def trail(term: Term, steps: Iterator[int] | None = None) -> list[Term]:
    """The steps are shared with the trails of the objects on the way, since `a = a.next` leads back to itself."""
    found, steps = [term], steps or iter(_STEPS)
    for _ in steps:
        expr = term.file.exprs[term.at]
        if expr.op not in MAY_HAVE_A_SOURCE:
            break
        source = _source(term, expr)
        if source is None and (term.turn >= 0 or term.file.language in SCRIPTS):
            source = _part_of_literal(term, expr, steps)
        if source is None:
            break
        if source.turn != term.turn or (term.variable and not source.variable):
            source = term.elsewhere(source.file, source.at, source.variable or term.variable)
        found.append(term := source)
    return found


def _part_of_literal(term: Term, expr: Expr, steps: Iterator[int]) -> Term | None:
    """A property of a JavaScript object, or a part of the item that a loop has come to."""
    is_property = expr.op == Op.ATTRIBUTE and term.file.language in SCRIPTS
    if not is_property and (term.turn < 0 or expr.op not in (Op.ATTRIBUTE, Op.ITEM)):
        return None
    whole = trail(term.part(0), steps)[-1]
    if expr.op == Op.ITEM:
        return whole.part(int(expr.text)) if whole.op == Op.COLLECTION else None
    found = whole.entry(expr.text) if whole.op in (Op.CAST, Op.NEW) and not _source(whole, whole.expr) else None
    return found if found and found.at else None


def _source(term: Term, expr: Expr) -> Term | None:
    if term.turn >= 0 and (iterable := _iterated(term)) is not None:
        items = _looped_items(iterable) or []
        return items[term.turn] if term.turn < len(items) else None
    if expr.op == Op.NAME and (local := local_bindings(term)) is not None:
        return _assigned(term, *local)
    if expr.op in _REFERRING_OPS:
        return term.part(0) if expr.op == Op.SPECIAL and expr.text == "with" else _variable(term, expr)
    if expr.op == Op.PARAMETER:
        fixture = term.symbol
        return _result(term, fixture) if fixture else None
    return _inner(term, expr)


def _inner(term: Term, expr: Expr) -> Term | None:
    """The value within an `await`, a cast or a destructuring."""
    file = term.file
    if expr.op == Op.AWAIT or (expr.op == Op.ITEM and expr.text == "0" and file.language == "go"):
        return term.part(0)
    if expr.op == Op.ITEM and (whole := term.part(0)).op == Op.COLLECTION:
        is_spread = any(file.exprs[each].op == Op.SPREAD for each in whole.expr.parts)
        return None if is_spread else whole.part(int(expr.text))
    if expr.op == Op.CAST and len(expr.parts) == 2:
        return term.part(1)
    return None


def returned(call: Term) -> Term | None:
    """What a call of one of the project's functions gives, where that function has one result."""
    function = call.part(0).function() if call.op == Op.CALL else None
    return _result(call, function) if function else None


def _result(term: Term, function: Symbol) -> Term | None:
    results = function.file.policy.result_expressions(function)
    return term.elsewhere(function.file, results[-1]) if results else None


def binding_scope(name: Term) -> Scope | None:
    """The innermost scope that binds a bare name. None for any other expression."""
    around = scopes_around(name.scope) if name.op == Op.NAME else ()
    return next((each for each in around if name.expr.text in each.names), None)


def local_bindings(term: Term) -> tuple[Scope, list[Binding]] | None:
    """The bindings of a name that a function or block declares."""
    expr = term.file.exprs[term.at]
    name, scope = expr.text, term.file.scopes[expr.scope]
    while scope.parent is not None:
        if name in scope.names and scope.kind != ScopeKind.CLASS:
            bindings = scope.names[name]
            if len(bindings) == 1 and not bindings[0].narrows:
                return scope, bindings
            if bindings := [each for each in bindings if not each.narrows]:
                earlier = [each for each in bindings if each.position <= term.at]
                # Past a branch that assigns it, a name may hold either value.
                certain = earlier[-1:] if earlier and term.at < earlier[-1].until else earlier
                return scope, certain or bindings
        scope = scope.parent
    return None


def _variable(term: Term, expr: Expr) -> Term | None:
    file = term.file
    meaning = file.policy.meaning(file, term.at)
    symbol, is_script = meaning.symbol, file.language in SCRIPTS
    if symbol is None and is_script and isinstance(meaning.value, Namespace):
        # What a CommonJS module puts in place of its exports.
        whole = file.policy.namespace_member(meaning.value, "=", Role.VALUE)
        symbol = whole.symbol if whole else None
    if symbol is not None and symbol.label == "Variable":
        return _assigned(term, symbol.scope, symbol.scope.names.get(symbol.name, []))
    if expr.op == Op.NAME and symbol is None and (bindings := file.scope.names.get(expr.text)):
        return _assigned(term, file.scope, bindings)
    return _exported(term) if is_script else None


def _exported(term: Term) -> Term | None:
    """What a JavaScript module exports with no variable of its own, as in `export default make()`."""
    is_member = term.op in (Op.IMPORTED, Op.ATTRIBUTE)
    source = term.part(0) if is_member else term
    module = source.file.policy.locate(source.file, source.expr) if source.op == Op.IMPORT else source.value
    if not isinstance(module, Namespace) or not module.scopes or term.symbol is not None:
        return None
    file = module.scopes[0].file
    bindings = export_bindings(file, term.expr.text if is_member else "default")
    return _assigned(term, file.scope, bindings) if bindings else None


def export_bindings(file: File, name: str) -> list[Binding] | None:
    """None unless a JavaScript module exports the name. What it exports as a whole counts as its default."""
    exports = file.policy.export_names(file)
    local = exports.get(name) or (exports.get(EVERYTHING) if name == "default" else None)
    return file.scope.names.get(local, []) if local else None


def _assigned(term: Term, scope: Scope, bindings: list[Binding]) -> Term | None:
    given = bindings if len(bindings) == 1 else [each for each in bindings if each.value]
    if not given or not given[-1].value:
        return None
    if len(given) > 1 and scope.file.exprs[given[-1].value].op in (Op.STRING, Op.TEMPLATE, Op.BINARY):
        return None
    return term.elsewhere(scope.file, given[-1].value, f"{scope_key(scope)}/{given[-1].name}")


def scope_key(scope: Scope) -> str:
    """Names the innermost definition around a scope. No other file can see into an unnamed one, so its line serves."""
    current: Scope | None = scope
    while current is not None and current.symbol is None:
        current = current.parent
    symbol = current.symbol if current else None
    if symbol is None:
        return scope.file.id
    return symbol.id or f"{scope.file.id}@{symbol.definition.start_line}"
