"""Sums up a linked file: what its definitions hold and give, what it stores, and which calls are still open."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from codewitness.graph.facts import Op
from codewitness.languages.python.flow_nodes import Nodes, function_id
from codewitness.resolve.flow.idle import is_idle
from codewitness.resolve.flow.summary import (
    DICT,
    LIST,
    SOME_KEY,
    ClassFlow,
    Flows,
    FunctionFlow,
    OpenSite,
    Question,
    Reach,
    Section,
    Step,
    Store,
    Summary,
)
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.names import reaching
from codewitness.resolve.values import External, Functions, Super, TypeVariable

_CONTAINERS = {"list": LIST, "set": LIST, "collections.UserList": LIST, "collections.deque": LIST} | dict.fromkeys(
    ("dict", "collections.OrderedDict", "collections.UserDict", "collections.defaultdict"), DICT
)


class _Followed(NamedTuple):
    flows: Flows
    sites: list[OpenSite]


def summarise(file: File) -> Summary:
    idle = dict(_idle_functions(file))
    rest = _all_but(idle, file)
    nodes = (node for each in (rest, *idle.values()) for node in each.flows.nodes)
    mentioned = {node.text for node in nodes if node.step == Step.FUNCTION and "." not in node.text.rpartition(":")[2]}
    main = None if rest.flows == Nodes(file).flows else Section.of(*rest)
    return Summary(main, {function.id: Section.of(*each) for function, each in idle.items()}, sorted(mentioned))


def _all_but(functions: Collection[Symbol], file: File) -> _Followed:
    nodes = Nodes(file)
    for symbol in file.symbols:
        if symbol not in functions:
            _add_symbol(nodes, symbol)
    for target, value in file.facts.assignments:
        _add_assignment(nodes, target, value)
    calls = (index for index in file.sites if not functions or file.scope_of(index).holder not in functions)
    return _Followed(nodes.flows, _open_sites(nodes, calls))


def _idle_functions(file: File) -> Iterator[tuple[Symbol, _Followed]]:
    for function, calls in _plain_functions(file).items():
        nodes = Nodes(file)
        _add_function(nodes, function)
        sites = _open_sites(nodes, calls)
        if is_idle(nodes.flows):
            yield function, _Followed(nodes.flows, sites)


def _plain_functions(file: File) -> dict[Symbol, list[int]]:
    """The top-level ones that define, store and construct nothing, each with its calls."""
    top = (each for each in file.symbols if each.label == "Function" and each.id and each.scope is file.scope)
    calls: dict[Symbol, list[int]] = {each: [] for each in top if not each.definition.decorators}
    busy = {each.scope.holder for each in file.symbols} | {file.scope_of(at).holder for at, _ in file.facts.assignments}
    for index, site in file.sites.items() if calls else ():
        holder = file.scope_of(index).holder
        if site.classes or site.inferred:
            busy.add(holder)
        elif holder in calls:
            calls[holder].append(index)
    return {function: own for function, own in calls.items() if function not in busy}


def _add_symbol(nodes: Nodes, symbol: Symbol) -> None:
    if symbol.label == "Function":
        _add_function(nodes, symbol)
    elif symbol.label == "Class" and symbol.id and symbol.body:
        _add_class(nodes, symbol, symbol.body)
    elif symbol.label == "Variable" and symbol.owner is None:
        values = nodes.bound(symbol.scope.names.get(symbol.name, ()))
        _add_input(nodes, values and nodes.add(Step.SHARED, symbol.id), values)
    if symbol.definition.decorators:
        _apply_decorators(nodes, symbol)


def _add_input(nodes: Nodes, target: int, value: int) -> None:
    if target and value:
        nodes.flows.inputs.append((target, value))


def _add_function(nodes: Nodes, function: Symbol) -> None:
    own, all_nodes = function.definition, nodes.flows.nodes
    for parameter in own.parameters:
        default = nodes.of(parameter.default)
        _add_input(nodes, default and nodes.parameter(function, parameter.name), default)
    results, returned = [], []
    for result in _results(nodes, function):
        node = all_nodes[result]
        if node.step == Step.PARAMETER and node.text == function_id(function) and node.labels[0].isidentifier():
            returned.append(node.labels[0])
        else:
            results.append(result)
    names = tuple([each.variadic + each.name for each in own.parameters])
    result = nodes.either(results)
    nodes.flows.functions.append(
        FunctionFlow(function_id(function), function.is_node, names, own.modifiers, result, tuple(returned))
    )


def _results(nodes: Nodes, function: Symbol) -> list[int]:
    own = function.definition
    if declared := nodes.constant(nodes.policy.type_at(function.file, own.type)):
        return [declared]
    if own.yields:
        return [nodes.box(LIST, [(SOME_KEY, nodes.of(each)) for each in own.yields])]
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
    container = next((_CONTAINERS[each] for each in order if isinstance(each, str) and each in _CONTAINERS), "")
    ids = tuple([each.id for each in order if isinstance(each, Symbol)])
    name = policy.qualified_name(symbol)
    nodes.flows.classes.append(ClassFlow(symbol.id, name, ids, _members(nodes, body), delegate, container))
    metaclass = policy.meaning(file, symbol.definition.context).symbol
    if metaclass is not None:
        _add_input(nodes, nodes.add(Step.SHARED, metaclass.id), nodes.add(Step.CLASS, symbol.id, (), (Reach.BELOW,)))


def _members(nodes: Nodes, body: Scope) -> dict[str, int]:
    found = {}
    for name, bindings in body.names.items():
        if in_body := reaching([each for each in bindings if each.until and not each.narrows]):
            is_setter = in_body[-1].definition >= 0 and nodes.file.symbols[in_body[-1].definition].has("setter")
            found[name] = nodes.bound(bindings[:1] if is_setter else in_body)
    return found


def _add_fields(nodes: Nodes, symbol: Symbol, body: Scope) -> None:
    """What a class's methods assign to their receiver."""
    for name, bindings in body.names.items():
        if assigned := nodes.bound([each for each in bindings if not each.until]):
            receivers = nodes.add(Step.INSTANCE, symbol.id, (), (Reach.SELF,)), nodes.classes_made_by(symbol)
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
        nodes.call(nodes.add(Step.MEMBER, "extend", (nodes.of(index),)), value)
    elif target.op == Op.ATTRIBUTE and (owner := nodes.of(target.parts[0])):
        nodes.flows.attributes.append(Store(owner, target.text, value))
    elif target.op == Op.SUBSCRIPT:
        container, key = nodes.exprs[target.parts[0]], nodes.key(target.parts[-1])
        is_attribute = container.op == Op.ATTRIBUTE and container.text == "__dict__"
        if owner := nodes.of(container.parts[0] if is_attribute else target.parts[0]):
            (nodes.flows.attributes if is_attribute else nodes.flows.entries).append(Store(owner, key, value))


def _open_sites(nodes: Nodes, calls: Iterable[int]) -> list[OpenSite]:
    """Also adds the calls that are bound, where they pass something on."""
    file, found = nodes.file, []
    asked: dict[Question, int] = {}
    for index in calls:
        call, site = nodes.exprs[index], file.sites[index]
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
    expr, value = file.exprs[callee], file.policy.value(file, callee)
    if expr.op != Op.ATTRIBUTE:
        return False
    receiver = file.policy.value(file, expr.parts[0])
    if isinstance(receiver, Super):
        return isinstance(value, External) and value.name.startswith("object.")
    return isinstance(receiver, TypeVariable) and isinstance(value, Functions)
