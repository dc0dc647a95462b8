"""Sums up a linked file: what its definitions hold and give, what it stores, and which calls are still open."""

from __future__ import annotations

import sys

from codewitness.graph.facts import Op
from codewitness.languages.python.flow_nodes import Nodes
from codewitness.resolve.flow.summary import (
    DELEGATE,
    RESULT,
    SELF_RESULT,
    SOME_KEY,
    VALUE,
    Class,
    Input,
    Name,
    OpenSite,
    Question,
    Reach,
    Signature,
    Step,
    Store,
    Summary,
    attribute_of,
)
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.names import reaching
from codewitness.resolve.values import External, Functions, Super, TypeVariable

_CONTAINERS = {
    **dict.fromkeys(("list", "set", "collections.UserList", "collections.deque"), Step.LIST),
    **dict.fromkeys(("dict", "collections.OrderedDict", "collections.UserDict", "collections.defaultdict"), Step.DICT),
}
_KEEP_SELF = (Step.EITHER, Step.CLASS_OF, Step.INSTANCE_OF, Step.SUBCLASS_OF)


def summarise(file: File) -> Summary:
    nodes = Nodes(file)
    for symbol in file.symbols:
        _add_symbol(nodes, symbol)
    for target, value in file.facts.assignments:
        _add_assignment(nodes, target, value)
    sites = _open_sites(nodes)
    nodes.declarations.attributes = sorted({store.name for store in nodes.flows.attributes})
    _leave_to_callers(nodes)
    return Summary.of(nodes.declarations, nodes.flows, sites)


def _leave_to_callers(nodes: Nodes) -> None:
    """Moves the assignments to attributes of parameters into the signatures."""
    functions = {each.id: each for each in nodes.declarations.functions}
    stores, nodes.flows.attributes = nodes.flows.attributes, []
    for store in stores:
        target = nodes.flows.nodes[store.target]
        if target.step == Step.PARAMETER:
            function, parameter = functions[target.text], target.labels[0]
            function.assigned = tuple(sorted({*function.assigned, (parameter, store.name)}))
            _add_input(nodes, attribute_of(function.id, parameter, store.name), store.value)
        else:
            nodes.flows.attributes.append(store)


def _add_symbol(nodes: Nodes, symbol: Symbol) -> None:
    if symbol.label == "Function":
        _add_function(nodes, symbol)
    elif symbol.label == "Class" and symbol.id and symbol.body:
        _add_class(nodes, symbol, symbol.body)
    elif symbol.label == "Variable" and symbol.owner is None:
        _add_input(nodes, (symbol.id, ""), nodes.bound(symbol.scope.names.get(symbol.name, ())))
    if symbol.definition.decorators:
        _apply_decorators(nodes, symbol)


def _add_input(nodes: Nodes, slot: Name, value: int) -> None:
    if value:
        nodes.flows.inputs.append(Input(slot, value))


def _add_function(nodes: Nodes, function: Symbol) -> None:
    function_id, parameters = nodes.function_id(function), function.definition.parameters
    for parameter in parameters:
        _add_input(nodes, (function_id, parameter.name), nodes.of(parameter.default))
    results, returned = [], set()
    for result in _results(nodes, function):
        node = nodes.flows.nodes[result]
        if node.step == Step.PARAMETER and node.text == function_id and node.labels[0].isidentifier():
            returned.add(node.labels[0])
        else:
            results.append(result)
    result = nodes.either(results)
    slot = SELF_RESULT if _may_be_self(nodes, result) else RESULT
    _add_input(nodes, (function_id, slot), result)
    named = tuple([each.name for each in parameters if not each.variadic])
    variadic = {each.variadic: each.variadic + each.name for each in parameters}
    positional = next((place for place, each in enumerate(parameters) if each.variadic), len(named))
    nodes.declarations.functions.append(
        Signature(
            function_id,
            named,
            function.definition.modifiers,
            slot,
            function.is_node,
            keyword_only=len(named) - positional,
            more_places=variadic.get("*", ""),
            more_keywords=variadic.get("**", ""),
            returned=tuple(sorted(returned)),
        )
    )


def _may_be_self(nodes: Nodes, result: int) -> bool:
    """Whether it is the receiver or its class, or comes from these through calls."""
    waiting, seen = [result], set[int]()
    while waiting:
        node = nodes.flows.nodes[waiting.pop()]
        if node.step == Step.CALL:
            callee = nodes.flows.nodes[node.parts[0]]
            parts = callee.parts if callee.step in (Step.MEMBER, Step.SUPER) else node.parts
        elif node.step in (Step.INSTANCE, Step.CLASS) and node.labels[0] == Reach.SELF:
            return True
        else:
            parts = node.parts if node.step in _KEEP_SELF else ()
        waiting += set(parts) - seen
        seen.update(parts)
    return False


def _results(nodes: Nodes, function: Symbol) -> list[int]:
    own = function.definition
    if declared := nodes.constant(nodes.policy.type_at(function.file, own.type)):
        return [declared]
    if own.yields:
        holder = function.file.scopes[own.body].holder
        return [nodes.box(Step.LIST, [(SOME_KEY, nodes.of(each)) for each in own.yields], holder)]
    return [nodes.of(each) for each in own.returns]


def _apply_decorators(nodes: Nodes, symbol: Symbol) -> None:
    """Each is called with the definition. What it gives for a method is in turn called with the method's receiver."""
    plain = nodes.constant(nodes.policy.symbol_meaning(symbol).value)
    for decorator in symbol.definition.decorators:
        wrapper = nodes.call(nodes.of(decorator), plain)
        if symbol.owner is not None and symbol.label == "Function" and not symbol.has("static"):
            step = Step.CLASS if symbol.has("class") else Step.INSTANCE
            nodes.call(wrapper, nodes.add(step, symbol.owner.id, (), (Reach.BELOW,)))


def _add_class(nodes: Nodes, symbol: Symbol, body: Scope) -> None:
    policy, file = nodes.policy, nodes.file
    _add_fields(nodes, symbol, body)
    computed = [base for base in symbol.definition.bases if policy.type_at(file, base) is None]
    delegates = [nodes.add(Step.INSTANCE_OF, "", (nodes.of(base),)) for base in computed]
    delegate = nodes.either(delegates + _forwarded_to(nodes, body))
    order = [each.of for each in policy.order(symbol)]
    outside = [each for each in order if isinstance(each, str)]
    packages = {each.partition(".")[0] for each in outside if "." in each}
    nodes.declarations.classes.append(
        Class(
            symbol.id,
            policy.qualified_name(symbol),
            bases=tuple([each.id for each in order[1:] if isinstance(each, Symbol)]),
            members=_members(nodes, symbol, body),
            has_delegate=bool(delegate),
            container=next((_CONTAINERS[each] for each in outside if each in _CONTAINERS), 0),
            has_library_base=not packages <= sys.stdlib_module_names,
        )
    )
    _add_input(nodes, (symbol.id, DELEGATE), delegate)
    metaclass = policy.meaning(file, symbol.definition.context).symbol
    if metaclass is not None:
        _add_input(nodes, (metaclass.id, ""), nodes.add(Step.CLASS, symbol.id, (), (Reach.BELOW,)))


def _members(nodes: Nodes, symbol: Symbol, body: Scope) -> dict[str, str]:
    found = {}
    for name, bindings in body.names.items():
        if in_body := reaching([each for each in bindings if each.until and not each.narrows]):
            # A property's setter binds the name again, but the getter is what a use runs.
            is_setter = in_body[-1].definition >= 0 and nodes.file.symbols[in_body[-1].definition].has("setter")
            value = nodes.bound(bindings[:1] if is_setter else in_body)
            node = nodes.flows.nodes[value]
            if node.step == Step.FUNCTION and node.text in nodes.own_functions:
                found[name] = node.text
            else:
                found[name] = VALUE if value else ""
                _add_input(nodes, (symbol.id, name), value)
    return found


def _add_fields(nodes: Nodes, symbol: Symbol, body: Scope) -> None:
    """What a class's methods assign to their receiver. Those bindings have no `until`."""
    for name, bindings in body.names.items():
        if assigned := nodes.bound([each for each in bindings if not each.until]):
            receivers = nodes.self_of(symbol), nodes.classes_made_by(symbol)
            nodes.flows.attributes.append(Store(nodes.either(receivers), name, assigned))


def _forwarded_to(nodes: Nodes, body: Scope) -> list[int]:
    """The `x` of each `getattr(x, name)` in a class's `__getattr__(self, name)`."""
    file, exprs = nodes.file, nodes.exprs
    defined = [each.definition for each in body.names.get("__getattr__", ()) if each.definition >= 0]
    method = file.symbols[defined[-1]].definition if defined else None
    if method is None or len(method.parameters) != 2:
        return []
    calls = (
        exprs[at] for at in file.sites if exprs[at].scope == method.body and file.facts.callee_name(at) == "getattr"
    )
    name = method.parameters[1].name
    return [nodes.of(call.parts[1]) for call in calls if len(call.parts) > 2 and exprs[call.parts[2]].text == name]


def _add_assignment(nodes: Nodes, index: int, given: int) -> None:
    target, value = nodes.exprs[index], nodes.of(given)
    if not value:
        return
    if target.op == Op.NAME or nodes.is_slice(target):
        # As in `items += more` and `items[:0] = more`.
        nodes.call(nodes.add(Step.MEMBER, "extend", (nodes.of(index),)), value)
    elif target.op == Op.ATTRIBUTE and (owner := nodes.of(target.parts[0])):
        nodes.flows.attributes.append(Store(owner, target.text, value))
    elif target.op == Op.SUBSCRIPT:
        container, key = nodes.exprs[target.parts[0]], nodes.key(target.parts[-1])
        if container.op == Op.ATTRIBUTE and container.text == "__dict__":
            owner, stores = nodes.of(container.parts[0]), nodes.flows.attributes
        else:
            owner, stores = nodes.of(target.parts[0]), nodes.flows.entries
        if owner:
            stores.append(Store(owner, key, value))


def _open_sites(nodes: Nodes) -> list[OpenSite]:
    """Also adds the calls that are bound, where they pass something on."""
    file, found = nodes.file, []
    asked: dict[Question, int] = {}
    for index, site in file.sites.items():
        call = nodes.exprs[index]
        is_unbound = not (site.functions or site.classes or site.externals)
        is_open = is_unbound or site.inferred or _may_be_mixed_in(file, call.parts[0])
        if (is_open or not site.externals) and any(map(nodes.argument, call.parts[1:])):
            nodes.plain_call(call)
        if is_open and (callee := nodes.of(call.parts[0])):
            question = Question(callee, tuple([each.id for each in (*site.functions, *site.classes)]))
            number = asked.setdefault(question, len(asked))
            found.append(OpenSite(number, file.facts.callee_name(index), file.caller_id(index), call.line, is_unbound))
    nodes.flows.questions = list(asked)
    return found


def _may_be_mixed_in(file: File, callee: int) -> bool:
    """Whether a subclass may put another base's method before the one that `self.name` or `super().name` means."""
    expr = file.exprs[callee]
    if expr.op != Op.ATTRIBUTE:
        return False
    value, receiver = file.policy.value(file, callee), file.policy.value(file, expr.parts[0])
    if isinstance(receiver, Super):
        return isinstance(value, External) and value.name.startswith("object.")
    return isinstance(receiver, TypeVariable) and isinstance(value, Functions)
