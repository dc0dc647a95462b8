"""Functions that move no object unless something calls them. Adding one need not solve the project again."""

from __future__ import annotations

from codewitness.resolve.flow.summary import Flows, Step

_SOURCES = frozenset({Step.INSTANCE, Step.CLASS, Step.FUNCTION, Step.SHARED, Step.SUPER, Step.BOX})


def is_idle(flows: Flows) -> bool:
    """Whether these flows, of one function, only use what its callers pass, and hand nothing else to others."""
    if flows.attributes or flows.entries or flows.inputs:
        return False
    is_given: list[bool] = []
    for node in flows.nodes:
        is_given.append(node.step not in _SOURCES and all(is_given[part] for part in node.parts))
        if node.step == Step.CALL and any(node.parts[1:]) and not is_given[node.parts[0]]:
            # Any other callee may be the method of a container, which would keep what it is given.
            is_function = flows.nodes[node.parts[0]].step == Step.FUNCTION
            if not (is_function and all(is_given[part] for part in node.parts[1:])):
                return False
    return all(is_given[question.callee] for question in flows.questions)
