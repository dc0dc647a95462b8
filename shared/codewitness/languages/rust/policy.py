"""The types of Rust expressions, including those that only their surroundings or later uses settle."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Op, Role
from codewitness.languages.rust import forms
from codewitness.languages.rust.calls import Declared
from codewitness.languages.rust.types import OUTSIDE, fits, has_holes, hiding, is_foreign, is_trait, merge, plain
from codewitness.languages.rust.updates import RustUpdates
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import TUPLE, UNKNOWN, External, Instance, Meaning, TypeVariable, Value, class_of

_MAX_USES = 12
"""How many later uses of a variable are asked for its type."""
_OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem",
    "&": "bitand", "|": "bitor", "^": "bitxor", "<<": "shl", ">>": "shr",
}  # fmt: skip


class _Surroundings:
    """A file's expressions, from the inside out."""

    def __init__(self, file: File) -> None:
        self.parents: dict[int, int] = {}
        self.literals: dict[Symbol, int] = {}
        self.uses: dict[str, list[int]] = {}
        for index, expr in enumerate(file.exprs):
            if expr.op == Op.NAME and expr.role != Role.TYPE:
                self.uses.setdefault(expr.text, []).append(index)
            elif expr.op == Op.DEFINITION:
                self.literals[file.symbols[expr.parts[0]]] = index
            elif expr.op != Op.PARAMETER:
                self.parents.update(dict.fromkeys(expr.parts, index))
        self.types = {each.value: each.type for each in file.facts.bindings if each.type}
        self.types |= {value: each.type for each in file.facts.definitions if each.type for value in each.returns}
        self.closures = {file.symbols[each.definition]: each for each in file.facts.bindings if each.definition >= 0}


class RustPolicy(RustUpdates):
    string_type: ClassVar[str] = "str"

    def prepare(self) -> None:
        super().prepare()
        self._surroundings: dict[File, _Surroundings] = {}
        noted = (sketch.unwrapping_macros for sketch in self.sketches.of.values())
        self._unwrapping = {"try!", *(name for names in noted for name in names)}
        self._variables: dict[tuple[File, int], Meaning] = {}

    def _around(self, file: File) -> _Surroundings:
        if file not in self._surroundings:
            self._surroundings[file] = _Surroundings(file)
        return self._surroundings[file]

    def binding_meaning(self, file: File, binding: Binding, role: int) -> Meaning:
        if binding.definition >= 0:
            return self.symbol_meaning(file.symbols[binding.definition])
        declared, is_parameter = self.type_at(file, binding.type), file.exprs[binding.value].op == Op.PARAMETER
        if not has_holes(declared):
            return Meaning(declared)
        given = self.meaning(file, binding.value)
        found = Meaning(merge(declared, given.value), None, given.inferred or not is_parameter)
        if not has_holes(found.value):
            return found
        return self.once(self._variables, (file, id(binding)), lambda: self._by_uses(file, binding, found.value), found)

    def _uses(self, file: File, binding: Binding) -> Iterator[int]:
        named = self._around(file).uses.get(binding.name, [])
        start = bisect_left(named, binding.position)
        for index in named[start : start + _MAX_USES]:
            if self.local(file.scope_of(index), binding.name, index) is binding:
                yield index

    def _by_uses(self, file: File, binding: Binding, value: Value | None) -> Meaning:
        """The rest of a variable's type, as in `let mut found = Vec::new(); found.push(item)`."""
        for use in self._uses(file, binding):
            # Where a trait object is wanted, any type that has the trait will do.
            if (hint := self._hint(file, use, value)) is not None and not is_trait(hint):
                value = merge(value, hint)
            if not has_holes(value):
                break
        return Meaning(value, None, True)

    def _hint(self, file: File, use: int, value: Value | None) -> Value | None:
        parents = self._around(file).parents
        parent = file.exprs[parents.get(use, 0)]
        if parent.op == Op.SPECIAL and parent.text == forms.ASSIGN and parent.parts[0] == use:
            return self.value(file, parent.parts[1])
        if parent.op != Op.ATTRIBUTE:
            return self.wanted(file, use)
        call, scope = parents.get(parents[use], 0), file.scope_of(use)
        if not isinstance(value, Instance) or parent.role != Role.CALLEE or file.exprs[call].op != Op.CALL:
            return None
        return self._hint_of_call(file, call, value, parent.text, scope)

    def _hint_of_call(self, file: File, call: int, value: Instance, name: str, scope: Scope) -> Value | None:
        """What the arguments of a method show of its receiver's type, as in `items.push(order)`."""
        found = self.method(value, name, scope)
        declared = self.declared(found.value, scope) if found else None
        if found is None or declared is None or declared.solution is None:
            return None
        self.learn_arguments(declared, file, file.exprs[call], 0)
        if found.symbol is not None and (impl := self.impl_of(found.symbol.scope.symbol)) is not None:
            return self.fill(impl.target, declared.solution)
        through = found.value.receiver if isinstance(found.value, External) else None
        known = tuple([declared.solution.known.get(place) for place in "01"[: len(value.arguments)]])
        return Instance(value.of, known) if through is not None and through.of == value.of else None

    def wanted(self, file: File, index: int) -> Value | None:
        around = self._around(file)
        if index in around.types:
            return self.type_at(file, around.types[index])
        outer = around.parents.get(index, 0)
        parent = file.exprs[outer]
        if self.is_too_deep():
            return None
        self.depth += 1
        found = self._wanted_in(file, index, outer, parent)
        self.depth -= 1
        return found

    def _wanted_in(self, file: File, index: int, outer: int, parent: Expr) -> Value | None:
        match parent.op:
            case Op.EITHER:
                return self.wanted(file, outer)
            case Op.SPREAD:
                return self.type_at(file, file.exprs[self._around(file).parents[outer]].parts[0])
            case Op.KEYWORD:
                return self._wanted_by(file, self._around(file).parents[outer], parent.text)
            case Op.CALL if index != parent.parts[0]:
                return self._wanted_by(file, outer, str(parent.parts.index(index) - 1))
            case Op.SPECIAL if parent.text == forms.ASSIGN and index == parent.parts[1]:
                return self.value(file, parent.parts[0])
            case Op.SPECIAL if parent.text == forms.TRY or parent.text in self._unwrapping:
                return Instance("Result", (self.wanted(file, outer), None))
            case Op.ATTRIBUTE if parent.text in ("unwrap", "expect"):
                return Instance("Result", (self.wanted(file, self._around(file).parents.get(outer, 0)), None))
            case Op.COLLECTION if isinstance(whole := self.wanted(file, outer), Instance):
                if parent.text == TUPLE:
                    return self.item(whole, parent.parts.index(index))
                return self.item_of(whole, file.scope_of(index))
        return None

    def _wanted_by(self, file: File, call: int, key: str) -> Value | None:
        declared = self.declared_for(file, call, by_arguments=False)
        if declared is None or (pattern := declared.parameters.get(key)) is None or declared.solution is None:
            return declared.parameters.get(key) if declared else None
        if has_holes(self.fill(pattern, declared.solution)):
            self.learn(declared.result, self.wanted(file, call), declared.solution)
        return self.fill(pattern, declared.solution)

    def parameter(self, function: Symbol, place: int) -> Meaning:
        file, declared = function.file, function.definition.parameters[place].type
        if declared or not function.has("closure"):
            value, name = self.type_at(file, declared), function.definition.parameters[place].name
            may_return_it = function.definition.return_type.startswith("impl ") and isinstance(value, Instance)
            return Meaning(hiding(value, TypeVariable(forms.HIDDEN + name)) if may_return_it else value)
        found = (self._passed(function, use, place) for use in self._closure_uses(function))
        return Meaning(next(filter(None, found), None), None, True)

    def _closure_uses(self, closure: Symbol) -> Iterator[int]:
        """The expressions that are the closure itself."""
        file = closure.file
        if closure.name:
            yield from self._uses(file, self._around(file).closures[closure])
        else:
            yield self._around(file).literals[closure]

    def _passed(self, closure: Symbol, use: int, place: int) -> Value | None:
        """What a closure's parameter gets, where the closure is called or handed on."""
        file, scope = closure.file, closure.file.scope_of(use)
        outer = self._around(file).parents.get(use, 0)
        call = file.exprs[outer]
        if call.op == Op.CALL and call.parts[0] == use:
            return self.value(file, call.parts[place + 1]) if call.parts[place + 1 :] else None
        signature = self.call_signature(self.type_at(file, closure.definition.context) if closure.name else None, scope)
        if signature is None and call.op == Op.CALL and (declared := self.declared_for(file, outer)) is not None:
            signature = self.call_signature(self._closure_type(declared, file, call, use), scope)
        signature = signature or self.call_signature(self.wanted(file, use), scope)
        return signature.parameters[place] if signature and signature.parameters[place:] else None

    def _closure_type(self, declared: Declared, file: File, call: Expr, argument: int) -> Value | None:
        pattern, solution = declared.parameters.get(str(call.parts.index(argument) - 1)), declared.solution
        if solution is None:
            return pattern
        self.learn_arguments(declared, file, call, argument)
        return self.fill(self.call_signature(pattern, solution.home or file.scope), solution)

    def _either(self, file: File, expr: Expr, index: int) -> Meaning:
        """All branches have one type."""
        value, inferred = None, False
        for part in expr.parts:
            if has_holes(value) or value == OUTSIDE:
                found = self.meaning(file, part)
                value, inferred = merge(value, found.value), inferred or found.inferred
        return Meaning(value, None, inferred)

    def item(self, source: Value, place: int) -> Value | None:
        if isinstance(source, Instance) and source.of == TUPLE:
            return super().item(source, place)
        return OUTSIDE if source == OUTSIDE else None

    def subscript(self, file: File, expr: Expr, index: int) -> Meaning:
        source, scope = self.meaning(file, expr.parts[0]), file.scopes[expr.scope]
        key = self.value(file, expr.parts[1])
        is_range = isinstance(key, Instance) and isinstance(key.of, str) and "Range" in key.of
        for step in self.steps(source.value, scope):
            if is_trait(step):
                is_indexed = any(self.as_trait(step, f"std::ops::{name}", scope) for name in ("Index", "IndexMut"))
                found = self.associated(step, "Output", scope) if is_indexed else None
            elif class_of(step) is not None:
                found = self._operator_result(step, "index", key, scope)
            elif is_range and (item := self.associated(step, "Item", scope)) is not None:
                found = Instance(forms.SLICE, (item,))
            else:
                found = self.associated(step, "Index", scope)
            if found is not None:
                return Meaning(found, None, source.inferred)
        return Meaning(OUTSIDE) if is_foreign(source.value) else UNKNOWN

    def operate(self, file: File, expr: Expr) -> Value | None:
        left, right = (plain(self.value(file, part)) for part in expr.parts)
        if left is None or class_of(left) is None:
            return None if class_of(right) else left
        return self._operator_result(left, _OPERATORS.get(expr.text, ""), right, file.scopes[expr.scope])

    def _operator_result(self, left: Value, name: str, right: Value | None, scope: Scope) -> Value | None:
        """The result that all of an operator's impls for these operands agree on."""
        found = [
            self.fill(self.type_at(method.file, method.definition.type), self.solve_impl(impl, left, scope))
            for impl in self.impls_for(left)
            if impl.trait and fits(impl.trait.arguments[0] if impl.trait.arguments else left, right)
            for method in self.named_in(impl.body, name)
        ]
        return found[0] if found and all(each == found[0] for each in found) else None

    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        form = forms.TRY if expr.text in self._unwrapping and len(expr.parts) == 1 else expr.text
        if form.endswith("!"):
            return Meaning(self._macro_result(file, expr))
        if form == forms.ASSIGN:
            return UNKNOWN
        source, scope = self.meaning(file, expr.parts[-1]), file.scopes[expr.scope]
        if expr.text.startswith(forms.PAYLOAD):
            found = self._payload(self.meaning(file, expr.parts[0]), expr.text[1:], source.value, scope)
        else:
            found = self._derive(form, value, scope) if (value := plain(source.value)) else None
        return Meaning(found or (OUTSIDE if source.value == OUTSIDE else None), None, source.inferred)

    def _derive(self, form: str, value: Value, scope: Scope) -> Value | None:
        match form:
            case forms.TRY:
                return None if is_trait(value) else self.associated(value, "Try", scope)
            case forms.ELEMENT:
                return self.item_of(value, scope)
            case forms.AWAIT:
                outputs = (self.associated(step, "Output", scope) for step in self.steps(value, scope))
                return next(filter(None, outputs), value if class_of(value) is None else None)
        if isinstance(value, Instance) and value.of == forms.POINTER:
            return value.arguments[0]
        # One `*` on a type of the project is taken to undo a reference, which is not tracked.
        is_pointer = (
            isinstance(value, Instance) and value.of not in ("Vec", "String", forms.ARRAY) and isinstance(value.of, str)
        )
        return (self.dereferenced(value, scope) if is_pointer or form == forms.DEREF_TWICE else None) or value

    def _payload(self, path: Meaning, name: str, value: Value | None, scope: Scope) -> Value | None:
        """The field of a struct or variant that a pattern takes from a value."""
        declared = self.declared_by_path(path, scope)
        if declared is None or declared.solution is None:
            return None
        self.learn(declared.result, value, declared.solution)
        name = str(len(declared.parameters) + int(name)) if name.startswith("-") else name
        return self.fill(declared.parameters.get(name), declared.solution)

    def _macro_result(self, file: File, expr: Expr) -> Value | None:
        if expr.text in ("dbg!", "pin!") and len(expr.parts) == 1:
            return self.value(file, expr.parts[0])
        if expr.text == "ready!" and expr.parts and isinstance(poll := self.value(file, expr.parts[0]), Instance):
            return next(iter(poll.arguments), None)
        return {"format!": Instance("String"), "write!": OUTSIDE, "writeln!": OUTSIDE}.get(expr.text)
