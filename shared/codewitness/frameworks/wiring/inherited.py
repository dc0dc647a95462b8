"""A method that a class inherits from a library is also an External under that class's name, as `Owner.save`."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import Term, lineage, qualified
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


def link_call(graph: GraphBuilder, call: Term, of: Symbol) -> None:
    """For a call, on an object of that class, of a method that none of the project's classes gives it."""
    policy = of.file.policy
    for ancestor in lineage(of):
        if ancestor.is_node and not policy.is_test_file(ancestor.file) and (library := _library_of(ancestor)):
            name = f"{qualified(ancestor)}{policy.separator}{call.method}"
            method = graph.node(
                "External", name, call.method, qualified_name=name, package=policy.package_name(library)
            )
            graph.edge("CALLS", call.file.caller_id(call.at), method, call.expr.line, "inferred")


def link(graph: GraphBuilder, file: File) -> None:
    if file.language in ("go", "rust"):
        return
    for at, site in file.sites.items():
        if site.functions or site.classes:
            continue
        call = Term(file, at)
        callee, receiver = call.part(0), call.receiver.value
        if call.op != Op.CALL or not isinstance(receiver, Instance | Type) or (of := class_of(receiver)) is None:
            continue
        if callee.symbol is None and (callee.value is None or isinstance(callee.value, External)):
            link_call(graph, call, of)
