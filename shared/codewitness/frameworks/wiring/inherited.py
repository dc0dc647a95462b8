"""A method that a class inherits from a library is also an External under that class's name, as `Owner.save`."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import Term, lineage, once_per_symbol, qualified
from codewitness.graph.facts import Op
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import External, Instance, Type, class_of

_STANDARD = re.compile(r"(java|javax|kotlin|System|builtins|typing|collections|abc|enum|unittest)\.|[^.]+$")
"""What nearly every class has from its language is not asked about by the class's name."""


def _library_of(of: Symbol) -> str:
    """The first base from a library, of a class or of its ancestors."""
    bases = (base for each in lineage(of) for _, base in of.file.policy.base_edges(each))
    return next((each for each in bases if isinstance(each, str) and not _STANDARD.match(each)), "")


@once_per_symbol
def _heirs_of_libraries(of: Symbol) -> list[tuple[str, str]]:
    """Of a class and its ancestors, the qualified name of each that has a library's methods, and that library."""
    policy = of.file.policy
    heirs = (each for each in lineage(of) if each.is_node and not policy.is_test_file(each.file))
    return [(qualified(heir), policy.package_name(library)) for heir in heirs if (library := _library_of(heir))]


def link_call(graph: GraphBuilder, call: Term, of: Symbol) -> None:
    """For a call, on an object of that class, of a method that none of the project's classes gives it."""
    for heir, package in _heirs_of_libraries(of):
        name = f"{heir}{of.file.policy.separator}{call.method}"
        method = graph.node("External", name, call.method, qualified_name=name, package=package)
        graph.edge("CALLS", call.caller_id, method, call.expr.line, "inferred")


def link(graph: GraphBuilder, file: File) -> None:
    if file.language in ("go", "rust"):
        return
    for at, site in file.sites.items():
        if site.functions or site.classes:
            continue
        call = Term(file, at)
        receiver = call.receiver.value
        if not isinstance(receiver, (Instance, Type)) or call.op != Op.CALL or (of := class_of(receiver)) is None:
            continue
        callee = call.part(0)
        if callee.symbol is None and (callee.value is None or isinstance(callee.value, External)):
            link_call(graph, call, of)
