"""Follows values through the calls of all files: from arguments to parameters, and from results back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from codewitness.resolve.flow.cells import UNSEEN, Box, BoxMethod, Cell, Function, Key, Object, Value
from codewitness.resolve.flow.objects import Objects
from codewitness.resolve.flow.summary import DICT, LIST, SOME_KEY, Flows, FunctionFlow, Hints, Node, Reach, Step


class Solver(Objects):
    def __init__(self, files: Sequence[Flows], hints: Hints) -> None:
        super().__init__(files)
        self._set_on: dict[Key, list[tuple[str, Key]]] = defaultdict(list)
        """The attributes that a function sets on a parameter. Each caller's argument gets them, however many call."""
        self._signatures: dict[str, tuple[list[str], int]] = {}
        self.take_hints(hints)
        for file, flows in enumerate(files):
            self._add_stores(file, flows)
        for file, flows in enumerate(files):
            for node in flows.nodes:
                if node.step == Step.CALL and any(node.parts[1:]) and self.may_be_known(file, node.parts[0]):
                    self.watch(self.key(file, node.parts[0]), partial(self._pass_arguments, file, node, set()))

    def may_be_known(self, file: int, callee: int) -> bool:
        node = self.files[file].nodes[callee]
        return node.step != Step.MEMBER or self.may_be_member(node.text)

    def key(self, file: int, number: int) -> Key:
        node = self.files[file].nodes[number]
        if node.step == Step.PARAMETER:
            return self._parameter, node.text, node.labels[0]
        return (self.stored, node.text) if node.step == Step.SHARED else (self.node, file, number)

    def _add_stores(self, file: int, flows: Flows) -> None:
        for target, value in flows.inputs:
            self.feed(self.key(file, target), self.key(file, value))
        for store in flows.attributes:
            targets, source = self.key(file, store.target), self.key(file, store.value)
            if flows.nodes[store.target].step == Step.PARAMETER:
                self._set_on[targets].append((store.name, source))
            else:
                self.store(targets, store.name, source)
        for store in flows.entries:
            self.watch(self.key(file, store.target), partial(self._set_entry, store.name, self.key(file, store.value)))

    def _set_entry(self, key: str, source: Key, container: Value) -> None:
        box = self.box_of(container) if type(container) is Object else container
        if type(box) is Box:
            self.put(box, key, source)

    def _parameter(self, cell: Cell, function: str, name: str) -> None:
        cell.is_stored = True
        if name.startswith("*"):
            rest = _rest(function, name)
            self.put(rest, SOME_KEY, (self.just, UNSEEN))
            self.just(cell, rest)
        else:
            self.just(cell, UNSEEN)

    def node(self, cell: Cell, file: int, number: int) -> None:
        node = self.files[file].nodes[number]
        match node.step:
            case Step.MEMBER:
                self.watch(self.key(file, node.parts[0]), partial(self.read, cell, node.text))
            case Step.METHODS:
                self.watch(self.key(file, node.parts[0]), partial(self.methods, cell, node.text))
            case Step.CALL:
                self.watch(self.key(file, node.parts[0]), partial(self._take_result, cell, file, node))
            case Step.INSTANCE | Step.CLASS:
                self.just(cell, Object(node.text, node.labels[0], node.step == Step.CLASS))
            case Step.FUNCTION:
                self.just(cell, Function(node.text))
            case Step.EITHER:
                for part in node.parts:
                    self.include(cell, self.key(file, part))
            case Step.SUPER:
                self.super_member(cell, node.labels[0], node.text)
            case Step.BOX:
                self._fill_box(cell, file, number)
            case Step.PARAMETER | Step.SHARED:
                self.include(cell, self.key(file, number))
            case _ if node.parts:
                self.watch(self.key(file, node.parts[0]), partial(self._derive, cell, node))

    def _fill_box(self, cell: Cell, file: int, number: int) -> None:
        node = self.files[file].nodes[number]
        box = Box((file, number), node.text)
        for label, part in zip(node.labels, node.parts, strict=True):
            self.put(box, label, self.key(file, part))
        self.just(cell, box)

    def _derive(self, cell: Cell, node: Node, value: Value) -> None:
        if node.step == Step.ELEMENT or value is UNSEEN:
            self.element(cell, value)
        elif node.step == Step.ENTRY:
            box = self.box_of(value) if type(value) is Object else value
            if type(box) is Box:
                self.entry(cell, box, node.text)
            if type(value) is Object:
                self._call_special(cell, value, "__getitem__")
        elif type(value) is Object and value.is_class != (node.step == Step.CLASS_OF):
            is_new = node.step == Step.SUBCLASS_OF and value.reach == Reach.EXACT
            self.just(cell, Object(value.of, Reach.BELOW if is_new else value.reach, node.step != Step.INSTANCE_OF))

    def element(self, cell: Cell, iterable: Value) -> None:
        if iterable is UNSEEN:
            self.just(cell, iterable)
        elif type(iterable) is not Object:
            super().element(cell, iterable)
        elif method := self._special(iterable, "__next__"):
            self.include(cell, (self.result, method))
        elif method := self._special(iterable, "__iter__"):
            self.include(cell, (self.elements, (self.result, method)))
        elif box := self.box_of(iterable):
            super().element(cell, box)

    def _special(self, value: Object, name: str) -> Function | None:
        method = None if value.is_class else self.inherited_method(value.of, name)
        return Function(method.id, value, "" if value.reach == Reach.EXACT else name) if method else None

    def _call_special(self, cell: Cell, value: Object, name: str) -> None:
        if method := self._special(value, name):
            self.include(cell, (self.result, method))

    def called(self, callee: Value) -> Function | None:
        """The function that takes the arguments when a value is called."""
        if type(callee) is Object:
            instance = Object(callee.of, callee.reach)
            return self._special(instance, "__init__" if callee.is_class else "__call__")
        return callee if type(callee) is Function and callee.id in self.functions else None

    def result(self, cell: Cell, callee: Value) -> None:
        if type(callee) is Object and callee.is_class:
            instance = Object(callee.of, callee.reach)
            self.just(cell, instance)
            self._call_special(cell, instance, "__new__")
        elif function := self.called(callee):
            for body in self.bodies(function):
                file, flow = self.functions[body]
                if body in self.hinted_results:
                    self.just(cell, self.hinted_results[body])
                elif flow.result:
                    self.watch(self.key(file, flow.result), partial(self._return, cell, function.receiver))

    def _return(self, cell: Cell, receiver: Object | None, value: Value) -> None:
        if type(value) is Object and value.reach == Reach.SELF and receiver is not None:
            is_receiver = value.of in self.hierarchy.order(receiver.of)
            of, reach = (receiver.of, receiver.reach) if is_receiver else (value.of, Reach.BELOW)
            value = Object(of, reach, value.is_class)
        self.just(cell, value)

    def _take_result(self, cell: Cell, file: int, call: Node, callee: Value) -> None:
        if callee is UNSEEN:
            self.just(cell, callee)
        elif type(callee) is BoxMethod:
            self.take(cell, callee, call.text, [self.key(file, part) for part in call.parts[1:]])
        else:
            self.include(cell, (self.result, callee))
            if type(callee) is Function and callee.id in self.functions:
                flow = self.functions[callee.id][1]
                for name, argument in self._paired(file, call, callee, flow) if flow.returned_parameters else ():
                    if name in flow.returned_parameters:
                        self.include(cell, argument)

    def _pass_arguments(self, file: int, call: Node, done: set[str], callee: Value) -> None:
        if type(callee) is BoxMethod:
            self.change(callee, [self.key(file, part) for part in call.parts[1:]])
        elif function := self.called(callee):
            for body in self.bodies(function):
                if body not in done:
                    done.add(body)
                    self._pass_to(self.functions[body][1], file, call, function)

    def _pass_to(self, flow: FunctionFlow, file: int, call: Node, callee: Function) -> None:
        for name, argument in self._paired(file, call, callee, flow):
            if name in flow.parameters:
                parameter = (self._parameter, flow.id, name)
                self.feed(parameter, argument)
                for attribute, source in self._set_on.get(parameter, ()):
                    self.store(argument, attribute, source)
                continue
            stars = "*" if name.isdecimal() else "**"
            if rest := next((each for each in flow.parameters if _stars(each) == stars), ""):
                self.put(_rest(flow.id, rest), name, argument)

    def _paired(self, file: int, call: Node, callee: Function, flow: FunctionFlow) -> Iterator[tuple[str, Key]]:
        """Each argument with its parameter's name, or else with its keyword or its place in `*args`."""
        named, positional = self._signature(flow)
        place = 0 if callee.receiver is None else 1
        for label, part in zip(call.labels, call.parts[1:], strict=True):
            if not label:
                if part:
                    yield named[place] if place < positional else str(place - positional), self.key(file, part)
                place += 1
            elif not part:
                continue
            elif label == "*":
                for offset, name in enumerate(named[place:positional]):
                    yield name, (self._entries, self.key(file, part), str(offset))
            elif label == "**":
                yield from ((name, (self._entries, self.key(file, part), name)) for name in named[place:])
            else:
                yield label, self.key(file, part)

    def _signature(self, flow: FunctionFlow) -> tuple[list[str], int]:
        """The parameters that take one argument each, and how many of them can be filled by place."""
        if flow.id not in self._signatures:
            named = [name for name in flow.parameters if not _stars(name)]
            starred = (place for place, name in enumerate(flow.parameters) if _stars(name))
            self._signatures[flow.id] = named, next(starred, len(named))
        return self._signatures[flow.id]

    def _entries(self, cell: Cell, containers: Key, key: str) -> None:
        self.watch(containers, partial(self._derive, cell, Node(Step.ENTRY, key)))


def _stars(parameter: str) -> str:
    return "*" * parameter.count("*")


def _rest(function: str, parameter: str) -> Box:
    return Box((function, parameter), DICT if _stars(parameter) == "**" else LIST)
