"""What may run a piece of code, or be affected when it changes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from codewitness.analyses.impact.web import Web


class Step(NamedTuple):
    """How one node depends on the next."""

    node: int
    relation: str
    """Reads as "`node` relation `towards`"."""
    towards: int
    line: int
    """Where, in the file of `node`. 0 if its definition is the evidence."""


class Reach:
    """A breadth-first search, which keeps one shortest way from each node found back to an origin."""

    def __init__(self, web: Web, origins: Iterable[int]) -> None:
        self.web = web
        self.depths = dict.fromkeys(origins, 0)
        self.steps: dict[int, Step] = {}
        self.is_cut = False
        """Whether the depth limit left something out."""

    def spread(self, onward: Callable[[int], Iterable[Step]], depth: int | None = None) -> Reach:
        queue = list(self.depths)
        for current in queue:
            for step in onward(current):
                if step.node in self.depths:
                    continue
                if self.depths[current] == depth:
                    self.is_cut = True
                    return self
                self.depths[step.node] = self.depths[current] + 1
                self.steps[step.node] = step
                queue.append(step.node)
        return self

    def way_from(self, node: int) -> list[Step]:
        steps = []
        while step := self.steps.get(node):
            steps.append(step)
            node = step.towards
        return steps

    def describe(self, node: int) -> str:
        """Such as `checkout calls Cart.total`."""
        words = (f"{step.relation} {short_name(self.web, step.towards)}" for step in self.way_from(node))
        return " ".join([short_name(self.web, node), ", which ".join(words)]).strip()


def short_name(web: Web, node: int) -> str:
    place, owner = web.places[node], web.owner(node)
    if place.label == "Module":
        return place.path or place.name
    if owner is not None and web.places[owner].label == "Class":
        return f"{web.places[owner].name}.{place.name}"
    return place.qualified_name if place.label == "External" else place.name


def with_contents(web: Web, nodes: Iterable[int]) -> list[int]:
    """A class or module stands for all that it defines."""
    found = []
    for node in nodes:
        found += [node, *(web.closure(node, "DEFINES") if web.places[node].label in ("Class", "Module") else ())]
    return found


def invokers(web: Web, node: int) -> Iterator[Step]:
    """What calls the node: by name, over HTTP, or through a method that it overrides."""
    for link in web.targets(node, "HANDLES"):
        yield Step(link.other, "is handled by", node, 0)
    for link in web.sources(node, "REQUESTS"):
        yield Step(link.other, "requests", node, link.line)
    for link in web.sources(node, "CALLS"):
        yield Step(link.other, "calls", node, link.line)
    for link in web.sources(node, "INSTANTIATES"):
        yield Step(link.other, "instantiates", node, link.line)
    yield from _through_bases(web, node, "CALLS", "calls")


def _through_bases(web: Web, node: int, kind: str, verb: str) -> Iterator[Step]:
    if web.places[node].kind != "constructor":
        for base in web.closure(node, "OVERRIDES"):
            for link in web.sources(base, kind):
                if not _uses_only_super(web, link.other, base):
                    yield Step(link.other, f"{verb} {short_name(web, base)} and so may run", node, link.line)


def _uses_only_super(web: Web, user: int, base: int) -> bool:
    """An override that calls its own base never runs a sibling. One that wraps another instance may.

    Both make the same edge, so only the source tells them apart.
    """
    name = web.places[base].name
    if web.places[user].name != name or base not in web.closure(user, "OVERRIDES"):
        return False
    owner = web.owner(user)
    ancestors = [] if owner is None else [web.places[each].name for each in web.closure(owner, "INHERITS_FROM")]
    receivers = "|".join([r"super(\([^()]*\))?", *map(re.escape, ancestors)])
    member = rf"(\.|::|->)\s*{re.escape(name)}\b"
    rest, found = re.subn(rf"\b({receivers}){member}", "", web.text(user))
    return found > 0 and not re.search(member, rest)


def runners(web: Web, node: int) -> Iterator[Step]:
    """What may cause the node to run: its callers, and those that hand it to something that calls it."""
    return _variables_around(web, _direct_runners(web, node))


def _direct_runners(web: Web, node: int) -> Iterator[Step]:
    yield from invokers(web, node)
    place, owner = web.places[node], web.owner(node)
    # Naming a class, as an annotation does, runs none of it. One that nobody instantiates must be run by others.
    if place.label != "Class" or not any(web.sources(node, "INSTANTIATES")):
        for link in web.sources(node, "REFERENCES"):
            yield Step(link.other, "refers to", node, link.line)
    yield from _through_bases(web, node, "REFERENCES", "refers to")
    if place.label == "Class":
        for link in web.sources(node, "INHERITS_FROM", "IMPLEMENTS"):
            yield Step(link.other, "inherits from", node, 0)
    if owner is None:
        return
    if web.places[owner].label == "Function":
        yield Step(owner, "defines", node, place.start_line or 0)
    elif web.is_called_by_outsiders(node) and (place.is_public or not any(web.sources(node, "CALLS"))):
        yield Step(owner, "has instances that may run", node, place.start_line or 0)


def _variables_around(web: Web, steps: Iterable[Step]) -> Iterator[Step]:
    """In `cache = Cache()`, what uses the variable uses the instance."""
    for step in steps:
        yield step
        if step.line and web.places[step.node].label in ("Module", "Class"):
            for member, _ in web.targets(step.node, "DEFINES"):
                place = web.places[member]
                if place.label == "Variable" and (place.start_line or 0) <= step.line <= (place.end_line or 0):
                    yield step._replace(node=member)


def blast(web: Web, origins: Iterable[int], depth: int | None) -> Reach:
    """All that may run the origins, and what leans on their shape: overrides, subclasses, references and importers."""
    reach = Reach(web, origins)

    def onward(node: int) -> Iterator[Step]:
        yield from runners(web, node)
        if reach.depths[node] == 0:
            for kind, relation in (("OVERRIDES", "overrides"), ("REFERENCES", "refers to"), ("IMPORTS", "imports")):
                yield from (Step(link.other, relation, node, link.line) for link in web.sources(node, kind))

    return reach.spread(onward, depth)


def is_test_case(web: Web, node: int) -> bool:
    """Whether a test runner starts here, unlike at a fixture or a helper."""
    place, owner = web.places[node], web.owner(node)
    if not place.is_test or owner is None:
        # These runners take anonymous functions, whose calls belong to their file.
        return place.is_test and place.label == "Module" and place.language in ("typescript", "javascript", "ruby")
    if place.label != "Function" or web.places[owner].label == "Function" or "fixture" in place.decorators:
        return False
    is_marked = any(name.lower().endswith(("test", "fact", "theory")) for name in place.decorators)
    return is_marked or place.name.lower().startswith(("test", "benchmark", "example", "fuzz"))


def _is_for_others(web: Web, node: int) -> bool:
    """A public method that only tests call is there for whatever is handed an instance, such as a library."""
    place = web.places[node]
    if place.kind != "method" or not place.is_public or place.is_test:
        return False
    return all(web.places[step.node].is_test for step in _direct_runners(web, node))


def tests_of(web: Web, origins: Iterable[int]) -> Reach:
    """The search that finds test cases, through set-up methods as well."""

    def onward(node: int) -> Iterator[Step]:
        yield from runners(web, node)
        place, owner = web.places[node], web.owner(node)
        if owner is not None and _is_for_others(web, node):
            yield Step(owner, "has instances that may run", node, place.start_line or 0)
        words = (place.name, *place.decorators)
        is_set_up = any(word.lower().replace("_", "").startswith(("setup", "teardown", "before")) for word in words)
        if place.is_test and is_set_up and owner is not None:
            for member in web.closure(owner, "DEFINES"):
                if is_test_case(web, member):
                    yield Step(member, "is set up by", node, 0)

    return Reach(web, origins).spread(onward)
