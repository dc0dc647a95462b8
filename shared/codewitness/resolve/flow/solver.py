"""Follows values through the calls of one file: from arguments to parameters, and from results back."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from codewitness.resolve.flow.cells import Cell, Constant
from codewitness.resolve.flow.files import Source
from codewitness.resolve.flow.members import BOX_METHODS
from codewitness.resolve.flow.objects import Objects
from codewitness.resolve.flow.program import Program
from codewitness.resolve.flow.slots import Slots
from codewitness.resolve.flow.summary import SOME_KEY, Flows, Node, Reach, Signature, Step, attribute_of
from codewitness.resolve.flow.values import ONLY_UNSEEN, UNSEEN, Box, Function, Object, Value, Values


class Solver(Objects):
    def __init__(self, number: int, slots: Slots, program: Program, flows: Flows) -> None:
        super().__init__(number, slots, program)
        self._nodes = flows.nodes
        self.names: dict[str, bool] = {}
        """For those that it calls, whether any object has such a member."""
        self._iterations: dict[Function, Cell] = {}
        self._cells: list[Cell | None] = [None] * len(flows.nodes)
        self.questions: dict[int, tuple[Cell, tuple[str, ...]]] = {}
        """By its number, each one's callees and the targets that are known already."""
        self.receivers: dict[int, tuple[Cell, str]] = {}
        """Of each unbound call of a method, with the method's name."""
        self._pass_values_on(flows)
        self._watch_questions(flows)

    def _pass_values_on(self, flows: Flows) -> None:
        for each in flows.inputs:
            self.feed(each.slot, each.value)
        for store in flows.attributes:
            self.assign(store.target, store.name, store.value)
        for store in flows.entries:
            self.watch(self.node(store.target), partial(self._set_entry, store.name, store.value))
        for node in flows.nodes:
            if node.step == Step.CALL and any(node.parts[1:]) and self._may_be_known(node.parts[0]):
                self.watch(self.node(node.parts[0]), partial(self._pass_arguments, node))

    def _watch_questions(self, flows: Flows) -> None:
        for number, question in enumerate(flows.questions):
            if self._may_be_known(question.callee):
                self.questions[number] = self.node(question.callee), question.known
            callee = flows.nodes[question.callee]
            if not question.known and callee.step == Step.MEMBER:
                self.receivers[number] = self.node(callee.parts[0]), callee.text
        self.watched += [cell for cell, _ in (*self.questions.values(), *self.receivers.values())]

    def _may_be_known(self, callee: int) -> bool:
        """A call of a method that no object of the project has is not worth following."""
        node = self._nodes[callee]
        if node.step != Step.MEMBER or node.text in BOX_METHODS:
            return True
        return self.names.setdefault(node.text, node.text in self.program.member_names)

    def node(self, number: int) -> Cell:
        cell = self._cells[number]
        if cell is None:
            cell = self._cells[number] = self._cell_for(self._nodes[number])
        return cell

    def _cell_for(self, node: Node) -> Cell:
        match node.step:
            case Step.CALL:
                cell = Cell()
                self.watch(self.node(node.parts[0]), partial(self._take_results, cell, node))
                return cell
            case Step.MEMBER | Step.ENTRY | Step.ELEMENT | Step.SUPER | Step.METHODS:
                return self._derived_from(self.node(node.parts[0]), node)
            case Step.INSTANCE | Step.CLASS:
                return Constant(Object(node.text, node.labels[0], node.step == Step.CLASS))
            case Step.FUNCTION:
                return Constant(Function(node.text))
            case Step.LIST | Step.TUPLE | Step.DICT:
                return self._box(node)
            case Step.PARAMETER:
                return self._parameter(node.text, node.labels[0])
            case Step.SHARED:
                return self.read((node.text, ""))
            case Step.CLASS_OF | Step.INSTANCE_OF | Step.SUBCLASS_OF:
                return self.derived(self._convert, self.node(node.parts[0]), node.step)
        either = Cell()
        for part in node.parts:
            either.include(self.node(part))
        return either

    def _derived_from(self, source: Cell, node: Node) -> Cell:
        match node.step:
            case Step.MEMBER:
                return self.derived(self.members, source, node.text)
            case Step.ENTRY:
                return self.derived(self._entries, source, node.text)
            case Step.SUPER:
                return self.derived(self.super_members, source, node.text)
            case Step.METHODS:
                return self.derived(self.methods, source, node.text)
        return self.derived(self.elements, source)

    def _box(self, node: Node) -> Cell:
        box = Box(node.text, node.step)
        for key, part in zip(node.labels, node.parts, strict=True):
            self.put(box, key, part)
        return Constant(box)

    def _parameter(self, function: str, name: str) -> Cell:
        if name.startswith("*"):
            rest = _rest(function, name)
            self.put(rest, SOME_KEY, partial(Constant, UNSEEN))
            return Constant(rest)
        self.feed((function, name), partial(Constant, UNSEEN))
        return self.read((function, name))

    def _convert(self, cell: Cell, step: int, values: Values) -> None:
        """Goes from instances to their classes, or from classes to their instances or new subclasses."""
        takes_class, gives_class = step != Step.CLASS_OF, step != Step.INSTANCE_OF
        found = set(values & ONLY_UNSEEN)
        for value in values:
            if type(value) is Object and value.is_class == takes_class:
                is_new = step == Step.SUBCLASS_OF and value.reach == Reach.EXACT
                found.add(Object(value.of, Reach.BELOW if is_new else value.reach, gives_class))
        cell.add(frozenset(found))

    def _set_entry(self, key: str, source: Source, containers: Values) -> None:
        for box in filter(None, map(self.program.box_of, containers)):
            self.put(box, key, source)

    def _entries(self, cell: Cell, key: str, containers: Values) -> None:
        cell.add(containers & ONLY_UNSEEN)
        for container in containers:
            if box := self.program.box_of(container):
                self.add_entry(cell, box, key)
            if type(container) is Object and (method := self.program.special(container, "__getitem__")):
                self.results(cell, frozenset((method,)))

    def elements(self, cell: Cell, iterables: Values) -> None:
        cell.add(iterables & ONLY_UNSEEN)
        for iterable in iterables:
            if type(iterable) is Object and (method := self.program.special(iterable, "__next__")):
                self.results(cell, frozenset((method,)))
            elif type(iterable) is Object and (method := self.program.special(iterable, "__iter__")):
                cell.include(self._iterated(method))
            elif box := self.program.box_of(iterable):
                self.add_element(cell, box)

    def _iterated(self, method: Function) -> Cell:
        """What the iterators that a method gives yield. They may be iterated by the same method."""
        if method not in self._iterations:
            cell = self._iterations[method] = Cell()
            self.watch(self.derived(self.results, Constant(method)), partial(self.elements, cell))
        return self._iterations[method]

    def results(self, cell: Cell, callees: Values) -> None:
        calls = self.program.calls(callees)
        if calls.values:
            cell.add(calls.values)
        for slot, receiver in calls.results:
            self.read(slot).watch(partial(self._return, cell, receiver) if receiver else cell.add)

    def _return(self, cell: Cell, receiver: Object, values: Values) -> None:
        cell.add(frozenset([self._seen_from(receiver, value) for value in values]))

    def _seen_from(self, receiver: Object, result: Value) -> Value:
        """A method's `self` is the receiver that it was called on."""
        if type(result) is not Object or result.reach != Reach.SELF:
            return result
        if result.of in self.program.relatives(receiver.of, True):
            return Object(receiver.of, receiver.reach, result.is_class)
        return Object(result.of, Reach.BELOW, result.is_class)

    def _take_results(self, cell: Cell, call: Node, callees: Values) -> None:
        self.results(cell, callees)
        calls = self.program.calls(callees)
        for method in calls.box_methods:
            self.add_box_result(cell, method, call.text, call.parts[1:])
        for body, is_bound in calls.bodies:
            if body.returned:
                for name, argument in self._paired(call, body, is_bound):
                    if name in body.returned:
                        cell.include(self.cell(argument))

    def _pass_arguments(self, call: Node, callees: Values) -> None:
        calls = self.program.calls(callees)
        for method in calls.box_methods:
            self.apply_box_method(method, call.parts[1:])
        for body, is_bound in calls.bodies:
            self._pass_to(call, body, is_bound)

    def _pass_to(self, call: Node, body: Signature, is_bound: bool) -> None:
        for name, argument in self._paired(call, body, is_bound):
            if name in body.named:
                self.feed((body.id, name), argument)
                for parameter, attribute in body.assigned:
                    if parameter == name:
                        self.assign(argument, attribute, partial(self.read, attribute_of(body.id, name, attribute)))
            elif rest := body.more_places if name.isdecimal() else body.more_keywords:
                self.put(_rest(body.id, rest), name, argument)

    def _paired(self, call: Node, body: Signature, is_bound: bool) -> Iterator[tuple[str, Source]]:
        """Each argument with its parameter's name, or else with its keyword or its place in `*args`."""
        named = body.named
        positional = len(named) - body.keyword_only
        place = 1 if is_bound else 0
        for label, part in zip(call.labels, call.parts[1:], strict=True):
            if not label:
                if part:
                    yield named[place] if place < positional else str(place - positional), part
                place += 1
            elif not part:
                continue
            elif label == "*":
                for offset, name in enumerate(named[place:positional]):
                    yield name, partial(self._entry_of, part, str(offset))
            elif label == "**":
                yield from ((name, partial(self._entry_of, part, name)) for name in named[place:])
            else:
                yield label, part

    def _entry_of(self, containers: int, key: str) -> Cell:
        return self.derived(self._entries, self.node(containers), key)


def _rest(function: str, parameter: str) -> Box:
    """What `*args` or `**kwargs` holds."""
    return Box(f"{function}({parameter})", Step.DICT if parameter.startswith("**") else Step.TUPLE)
