"""Turns hints into the summary of a file that does not exist."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from codewitness.resolve.flow.summary import (
    DELEGATE,
    Declarations,
    Flows,
    Hints,
    Input,
    Node,
    Reach,
    Step,
    Store,
    Summary,
    unpacked,
)

_HINTED_RESULT = "<hinted result>"


def summary_of(hints: Hints, summaries: Mapping[str, Summary]) -> Summary:
    """It declares again the classes and functions that the hints change."""
    files = [unpacked(summaries[path].declarations, Declarations) for path in _paths(hints, summaries)]
    classes = {each.qualified_name: each for file in files for each in file.classes}
    declared, flows = Declarations(), Flows([Node(Step.NOTHING)])

    def node(text: str) -> int:
        of = classes.get(_class_name(text))
        if of is None:
            return 0
        reach = Reach.BELOW if "+" in text else Reach.EXACT
        flows.nodes.append(Node(Step.CLASS if text.startswith("type[") else Step.INSTANCE, of.id, (), (reach,)))
        return len(flows.nodes) - 1

    for (owner, name), text in hints.attributes.items():
        if (target := node(owner)) and (value := node(text)):
            flows.attributes.append(Store(target, name, value))
            declared.attributes.append(name)
    for owner, text in hints.delegates.items():
        if owner in classes and (value := node(text)):
            flows.inputs.append(Input((classes[owner].id, DELEGATE), value))
            declared.classes.append(replace(classes[owner], has_delegate=True))
    results = {classes[of].members.get(name): text for (of, name), text in hints.results.items() if of in classes}
    for method in (each for file in files for each in file.functions):
        if method.id in results and (value := node(results[method.id])):
            flows.inputs.append(Input((method.id, _HINTED_RESULT), value))
            declared.functions.append(replace(method, result=_HINTED_RESULT))
    return Summary.of(declared, flows, [])


def _paths(hints: Hints, summaries: Mapping[str, Summary]) -> list[str]:
    """Those that may declare a class that the hints name."""
    owners = [owner for owner, _ in (*hints.attributes, *hints.results)]
    texts = *owners, *hints.delegates, *hints.attributes.values(), *hints.results.values(), *hints.delegates.values()
    modules = {_class_name(text).rpartition(".")[0].replace(".", "/") for text in texts}
    endings = tuple(module + ending for module in modules for ending in (".py", "/__init__.py"))
    return [path for path in summaries if path.endswith(endings)]


def _class_name(text: str) -> str:
    return text.removeprefix("type[").rstrip("+]")
