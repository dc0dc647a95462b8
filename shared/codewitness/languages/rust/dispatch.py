"""Which function a call is bound to, where its name alone leaves several impls."""

from __future__ import annotations

from codewitness.graph.facts import Expr, Op
from codewitness.languages.rust.calls import RustCalls
from codewitness.languages.rust.forms import ANNOTATION, BORROWS, DEREF, DEREF_TWICE, borrow_of
from codewitness.languages.rust.library import full_name
from codewitness.languages.rust.methods import takes_self
from codewitness.languages.rust.types import Solution, fits, is_trait, revealed
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    SELF,
    UNBOUND,
    External,
    Functions,
    Instance,
    Site,
    Type,
    TypeVariable,
    Value,
    class_of,
)

_MAX_ALIASES = 8
_Borrows = tuple[str, ...]
"""The references around a type, from the outermost."""


class RustDispatch(RustCalls):
    def prepare(self) -> None:
        super().prepare()
        self._borrows: dict[File, dict[int, _Borrows]] = {}

    def site(self, file: File, index: int) -> Site | None:
        call = file.exprs[index]
        if file.exprs[call.parts[0]].role == ANNOTATION:
            return None
        named = self.meaning(file, call.parts[0])
        if call.op == Op.NEW:
            made = class_of(named.value)
            return Site(classes=(made,)) if made else None
        callee = self.callee(file, index)
        if isinstance(callee, External):
            if callee.name in ("Some", "Ok", "Err"):
                return None
            return Site(externals=("" if callee.name.startswith("::") else full_name(callee.name),))
        if not isinstance(callee, Functions):
            return UNBOUND
        if callee.symbols[0].label != "Function":
            return Site(classes=(class_of(callee.receiver) or callee.symbols[0],))
        functions = tuple([each for each in self._behind_impl_trait(callee, file.scope_of(index)) if each.is_node])
        return Site(functions, inferred=named.inferred or callee != named.value)

    def _behind_impl_trait(self, callee: Functions, scope: Scope) -> tuple[Symbol, ...]:
        """A trait's method on an `impl Trait` is that of the hidden type."""
        hidden, method = revealed(callee.receiver), callee.symbols[0]
        if hidden is callee.receiver or (trait := method.scope.symbol) is None or trait.label != "Class":
            return callee.symbols
        found = self.through_trait(hidden, Instance(trait), method.name, scope)
        return (found.symbol,) if found and found.symbol else callee.symbols

    def callee(self, file: File, index: int) -> Value | None:
        call = file.exprs[index]
        value = self._dispatched(self.value(file, call.parts[0]), file, index)
        return self._chosen(value, file, call) if isinstance(value, Functions) else value

    def _dispatched(self, callee: Value | None, file: File, index: int) -> Value | None:
        """In `Trait::method(x)` and `Default::default()`, the type is that of x or the one that is asked for."""
        call, scope, name = file.exprs[index], file.scope_of(index), file.facts.callee_name(index)
        if (named := self._trait_and_method(callee, name)) is None:
            return callee
        trait, sample = named
        if takes_self(sample):
            candidates = list(self.steps(self.value(file, call.parts[1]), scope)) if call.parts[1:] else []
        else:
            solution = Solution({}, None, scope)
            result = self.type_at(sample.file, sample.definition.type) if isinstance(trait.of, Symbol) else None
            self.learn(result or TypeVariable(SELF), self.wanted(file, index), solution)
            candidates = list(filter(None, [solution.known.get(SELF)]))
        found = (self.through_trait(each, trait, name, scope) for each in candidates[:1])
        return next((each.value for each in found if each and isinstance(each.value, Functions)), callee)

    def _trait_and_method(self, callee: Value | None, name: str) -> tuple[Instance, Symbol] | None:
        """The trait that a path names, with its method or, for an outside trait, some implementation of that."""
        receiver = callee.receiver if isinstance(callee, Functions | External) else None
        if isinstance(callee, Functions) and isinstance(receiver, Type) and isinstance(receiver.instance, Instance):
            trait, method = receiver.instance, callee.symbols[0]
            return (trait, method) if method.scope.symbol is trait.of and is_trait(trait) else None
        if isinstance(receiver, Instance) and receiver.of == "::" and isinstance(receiver.arguments[0], Instance):
            implemented = self.first_method(receiver.arguments[0].of, name)
            return None if implemented is None else (receiver.arguments[0], implemented)
        return None

    def _chosen(self, callee: Functions, file: File, call: Expr) -> Value | None:
        """Of several impls of a trait, the one that takes the arguments. Twins under `cfg` are all kept."""
        first = self.impl_of(callee.symbols[0].scope.symbol)
        if len(callee.symbols) == 1 and not (first and first.trait and first.trait.arguments):
            return callee
        ranks = {each: self._rank(each, callee, file, call) for each in callee.symbols}
        top = max(ranks.values())
        is_outside = first and first.trait and isinstance(first.trait.of, str) and not class_of(first.target)
        if is_outside and top <= 0 and call.parts[1:]:
            # The standard library has impls of its own, such as `From<&str> for String`.
            return External("::") if top < 0 else None
        if top < 0:
            return None
        return self._of_one_impl([each for each, rank in ranks.items() if rank == top], callee, file, call)

    def _of_one_impl(self, best: list[Symbol], callee: Functions, file: File, call: Expr) -> Functions | None:
        if len({self._variety(each) for each in best}) > 1:
            best = self._by_borrows(best, file, call, is_path=isinstance(callee.receiver, Type))
        if len({self._variety(each) for each in best}) != 1:
            return None
        return Functions(tuple(best), callee.receiver, callee.arguments)

    def _variety(self, function: Symbol) -> object:
        """Equal for the twins of a function."""
        impl = self.impl_of(function.scope.symbol)
        return impl and (impl.target, impl.trait, *self._borrows_taken(function))

    def _rank(self, function: Symbol, callee: Functions, file: File, call: Expr) -> int:
        """How many arguments surely fit, or -1 if one does not."""
        scope, rank = file.scopes[call.scope], 0
        declared = self.declared_function(function, callee, scope).parameters.values()
        if len(declared) != len(call.parts) - 1:
            return -1
        for wanted, argument in zip(declared, call.parts[1:], strict=True):
            given = self.value(file, argument)
            if not any(fits(wanted, step) for step in [given, *self.steps(given, scope)]):
                return -1
            rank += isinstance(wanted, Instance) and isinstance(given, Instance) and wanted.of == given.of
        return rank

    def _by_borrows(self, functions: list[Symbol], file: File, call: Expr, is_path: bool) -> list[Symbol]:
        """Tells the impls for `T`, `&T` and `&mut T` apart. A receiver is borrowed only if it does not fit as it is."""
        named = file.exprs[call.parts[0]]
        receiver = () if is_path or named.op != Op.ATTRIBUTE else named.parts
        given = [self._borrows_at(file, each) for each in (*receiver, *call.parts[1:])]
        attempts = [given]
        if receiver and (own := given[0]) is not None:
            attempts += [[(kind, *own), *given[1:]] for kind in BORROWS]
        for attempt in attempts:
            if found := [each for each in functions if _agree(attempt, self._borrows_taken(each))]:
                return found
        return []

    def _borrows_taken(self, function: Symbol) -> list[_Borrows]:
        taken = [self._noted(function.file, each.type) for each in function.definition.parameters]
        if (block := function.scope.symbol) is not None and takes_self(function) and borrow_of(block.definition):
            taken[0] += (borrow_of(block.definition),)
        return taken

    def _noted(self, file: File, index: int) -> _Borrows:
        if file not in self._borrows:
            self._borrows[file] = {int(each): (kind,) for kind in BORROWS for each in file.facts.notes.get(kind, ())}
        return self._borrows[file].get(index, ())

    def _borrows_at(self, file: File, index: int, depth: int = 0) -> _Borrows | None:
        """None where it is not plain to see."""
        expr = file.exprs[index]
        if (noted := self._noted(file, index)) or expr.op == Op.NEW:
            return noted
        match expr.op if depth < _MAX_ALIASES else Op.UNKNOWN:
            case Op.PARAMETER if not (function := file.symbols[expr.parts[0]]).has("closure"):
                return self._borrows_taken(function)[expr.parts[1]]
            case Op.CALL if isinstance(callee := self.value(file, expr.parts[0]), Functions):
                return self._noted(callee.symbols[0].file, callee.symbols[0].definition.type)
            case Op.CALL if file.facts.callee_name(index) in ("clone", "collect", "default"):
                return ()
            case Op.ATTRIBUTE if (field := self.meaning(file, index).symbol) and field.owner:
                declared = (each.type for each in field.owner.definition.parameters if each.name == field.name)
                return self._noted(field.file, next(declared, 0))
            case Op.SPECIAL if expr.text in (DEREF, DEREF_TWICE):
                inner = self._borrows_at(file, expr.parts[0], depth + 1)
                return inner and inner[len(expr.text) :]
            case Op.NAME if binding := self.local(file.scopes[expr.scope], expr.text, index):
                if binding.type:
                    return self._noted(file, binding.type)
                return self._borrows_at(file, binding.value, depth + 1)
        return None


def _agree(given: list[_Borrows | None], taken: list[_Borrows]) -> bool:
    return all(one in (None, other) for one, other in zip(given, taken, strict=False))
