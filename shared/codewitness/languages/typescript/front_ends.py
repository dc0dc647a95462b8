"""What front-end libraries make of the objects that they are given: component instances and stores."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codewitness.graph.facts import END, Expr, Op, Role
from codewitness.graph.gaps import Gap
from codewitness.languages.typescript.scoping import TypeScriptScoping
from codewitness.resolve.incremental.rules import Surroundings
from codewitness.resolve.model import File, Outline, Specifier, Symbol
from codewitness.resolve.values import External, Functions, Instance, Signature, Value, class_of, join, options

if TYPE_CHECKING:
    from codewitness.resolve.builder import GraphBuilder

_GROUPS = ("methods", "computed", "actions", "getters")
"""The options of Vue and Pinia whose members become the instance's."""
_MAKERS = ("data", "setup", "state")
"""Those whose results do."""
_PINIA_STORE = "pinia.StoreDefinition"
_STORE = "zustand.Store"
_HOOKS = (_PINIA_STORE, _STORE)
_STORE_MAKERS = (
    "zustand",
    "zustand.create",
    "zustand.createStore",
    "zustand/vanilla.createStore",
    "zustand/traditional.createWithEqualityFn",
)
_STORE_MIDDLEWARE = "zustand/middleware"
_MAX_MIXINS = 16


class FrontEnds(TypeScriptScoping):
    def instance_made_of(self, given: Value | None) -> Value | None:
        """The members that an options object gives an instance, with those of its mixins."""
        pending, found = [given], list[Value | None]()
        for current in pending:
            if (whole := class_of(current)) is not None and len(pending) < _MAX_MIXINS:
                found += [self._option(whole, name) for name in _GROUPS]
                found += [self.returned_by(maker) for name in _MAKERS if (maker := self._option(whole, name))]
                mixins = self._option(whole, "mixins")
                pending += options(mixins and self.element(mixins))
        return join(found)

    def _option(self, whole: Symbol, name: str) -> Value | None:
        found = self.class_member(whole, name, Role.VALUE)
        return found.value if found else None

    def instance_around(self, owner: Symbol) -> Value | None:
        """`this` in the functions of an object literal, if that holds a component's or store's options."""
        whole = owner.owner if owner.name in (*_GROUPS, "watch") else owner
        if whole is None or whole.definition.kind != "object" or whole.body is None:
            return None
        if whole is owner and not any(name in whole.body.names for name in ("methods", "computed", "mixins")):
            return None
        return join([self.instance_made_of(Instance(whole)), Instance(owner) if whole is owner else None])

    def own_component(self, file: File) -> Value | None:
        exported = self.namespace_member(self.module(file.scope, file.path), "default", Role.VALUE)
        return self.instance_made_of(exported.value if exported else None)

    def store_made_by(self, callee: External, file: File, call: Expr) -> Value | None:
        if callee.name == "pinia.defineStore" and call.parts[1:]:
            given = self.value(file, call.parts[min(2, len(call.parts) - 1)])
            store = self.returned_by(given) if isinstance(given, Functions) else self.instance_made_of(given)
            return Instance(_PINIA_STORE, (store,))
        if callee.receiver is not None and callee.receiver.of in _HOOKS:
            has_selector = callee.receiver.of == _STORE and len(call.parts) > 1
            gives_state = callee.name.endswith((".use", ".getState")) and not has_selector
            return callee.receiver.arguments[0] if gives_state else None
        if callee.name not in _STORE_MAKERS:
            return None
        if not call.parts[1:]:
            return External(callee.name)
        creator = self.value(file, call.parts[1])
        state = creator and self.returned_by(creator)
        return Instance(_STORE, (state or next(iter(callee.arguments), None),))

    def called_instance(self, instance: Instance) -> Value | None:
        """A store is a hook, which gives its state or what a selector picks from that."""
        if instance.of in _HOOKS:
            return External(f"{instance.of}.use", instance)
        return super().called_instance(instance)

    def expected_argument(self, target: Value, file: File, call: Expr, argument: int) -> Value | None:
        """The creator of a store takes `set` and `get`."""
        name = target.name if isinstance(target, External) else ""
        is_creator = (name in _STORE_MAKERS or name.startswith(_STORE_MIDDLEWARE)) and argument == call.parts[1]
        if is_creator and (creator := self.value(file, argument)):
            return Signature((None, Signature((), self.returned_by(creator))), None)
        return super().expected_argument(target, file, call, argument)

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        super().link_more(graph, file)
        if file.path.endswith(".vue"):
            for gap in self._components_not_imported(file):
                graph.gap(gap)

    def outline(self, file: File) -> Outline:
        tags = map(_tag_of, file.peek().exprs) if file.path.endswith(".vue") else ()
        return super().outline(file)._replace(names=tuple(dict.fromkeys(filter(None, tags))))

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        found = super().surroundings(file, modules)
        components = [sorted(self._components.get(tag, ())) for tag in file.outline.names]
        return found._replace(details=(found.details, components))

    def ground(self) -> object:
        return super().ground(), self._components

    @cached_property
    def _components(self) -> dict[str, set[str]]:
        """The stems of the components, by the tags that may name them. Nuxt puts folders' names first."""
        found: dict[str, set[str]] = {}
        for file in (each for each in self.files.values() if each.path.endswith(".vue")):
            names = file.path.removesuffix(".vue").removesuffix("/index").split("/")
            for start in range(len(names)):
                found.setdefault(_as_tag("".join(names[start:])), set()).add(file.stem)
        return found

    def _components_not_imported(self, file: File) -> Iterator[Gap]:
        for expr in file.exprs:
            stems = self._components.get(tag) if (tag := _tag_of(expr)) else None
            if stems and not self.lookup(file.scopes[expr.scope], expr.text, Role.VALUE, END - 1):
                reason = f"`{expr.text}` is used without an import"
                yield Gap(
                    "runtime_value", file.path, expr.line, reason, ("IMPORTS",), tuple(sorted(stems)), file.language
                )


def _tag_of(expr: Expr) -> str:
    is_capital = expr.op == Op.NAME and expr.role == Role.VALUE and expr.text[:1].isupper()
    return _as_tag(expr.text.removeprefix("Lazy")) if is_capital else ""


def _as_tag(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()
