"""Reads what the graph has no edge for from the marks that it leaves: a text in the code, or a decorator."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.analyses.lookup import names, texts
from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Form, Has, Is, Kind, Not, Related
from codewitness.analyses.symbols import Symbol, vertices_of
from codewitness.english.combining import any_of
from codewitness.english.conditions import holding, table_of
from codewitness.english.naming import BY_MARKS, Naming
from codewitness.english.settling import settled
from codewitness.graph.vocabulary import USES
from codewitness.snapshot.network import network_of

_CREATING = ("create", "get_or_create", "update_or_create", "bulk_create", "insert")


def by_text(naming: Naming, condition: Related, kind: Kind) -> Condition | None:
    """What is done to a name that no edge leads to, such as a member of a library's object."""
    to = condition.to
    is_plain = condition == Related(condition.relation, to) and to.kind not in ("route", "table", "topic", "service")
    if not (is_plain and to.symbol) or kind == "route":
        return None
    if condition.relation == "imports":
        found = _importing(naming, to) if kind in ("code", "module") else None
    elif condition.relation == "instantiates" and naming.says("rows|records") and naming.is_model(to):
        found = _creating(naming, settled(naming, to, "instantiates"))
    elif condition.relation == "handles" and naming.labels(to) == {"Class"}:
        found = _handling(naming, to.symbol, kind)
    elif condition.relation in ("calls", "uses", "reads", "references") and naming.labels(to) != {"Module"}:
        found = _using(naming, to, kind, is_call=condition.relation == "calls")
    else:
        return None
    if found:
        naming.doubt = BY_MARKS
    return found


def _using(naming: Naming, to: Form, kind: Kind, *, is_call: bool) -> Condition | None:
    if naming.is_unknown(to):
        name = to.symbol or ""
        written = f"{name}(" if is_call else name
        return holding(written) if naming.occurs(written) else None
    found = naming.symbols(to, "uses")
    if len({each.identity for each in found}) > 1 and found[0].name.isupper() and not is_call:
        # One setting, as a variable of the environment and of each file that keeps it.
        return holding(found[0].name) if {"EnvVar"} < {each.label for each in found} else None
    if len({each.identity for each in found}) != 1 or (found[0].name.isalpha() and found[0].name.islower()):
        return None
    text = holding(found[0].name)
    if kind == "function" and _is_in_a_signature(naming, found):
        return AllOf((text, Not(Has("name", "=", found[0].name))))
    if is_call or not found[0].path or naming.is_target(to, *USES):
        return None
    # A setting or a plug-in is often named only in a string.
    symbol = settled(naming, to, "uses")
    itself = Related("defines" if found[0].label == "Variable" else "within", symbol)
    elsewhere = AllOf((text, Not(itself)))
    return elsewhere if found[0].label != "Module" and naming.exists(Form(where=(elsewhere,))) else None


def _creating(naming: Naming, model: Form) -> Condition:
    """Rows are also made with no constructor, as by `objects.create`."""
    writes = Related("writes", table_of(model))
    return AnyOf((Related("instantiates", model), AllOf((writes, any_spelling(naming, map(holding, _CREATING))))))


def _handling(naming: Naming, message: str, kind: Kind) -> Condition | None:
    """A mediator gives each request to the `Handle` that takes it."""
    handles = Form("method", where=(Has("name", "starts_with", "Handle"), Has("parameter_types", "contains", message)))
    if not naming.exists(handles):
        return None
    return Related("defines", handles) if kind == "class" else Is(handles)


def _is_in_a_signature(naming: Naming, symbols: list[Symbol]) -> bool:
    """A default such as `db=Depends(get_db)` runs outside its function, and the graph has it so."""
    network = network_of(naming.reader)
    arcs = [arc for vertex in vertices_of(network, symbols) for arc in network.incoming(vertex, "CALLS")]
    outside = [
        texts.Occurrence(network.project(arc.source), network.vertices[arc.source].path or "", line, line)
        for arc in arcs
        if network.vertices[arc.source].label != "Function" and network.vertices[arc.source].language == "python"
        for line in arc.lines
    ]
    return bool(outside and texts.holders(naming.reader, outside, ("Function",)))


def _importing(naming: Naming, to: Form) -> Condition | None:
    """An import leads to a file, so to import a symbol is to name it and to import its file or a re-export."""
    name = to.symbol or ""
    if naming.is_unknown(to):
        is_symbol = name.replace(".", "_").isidentifier() and naming.occurs(name)
        return AllOf((Related("imports"), holding(name))) if is_symbol else None
    found = naming.symbols(to)
    if naming.meanings(to, "imports") or len({each.identity for each in found}) != 1 or not found[0].path:
        return None
    if name.islower():
        naming.require_code(name)
    home = Form(symbol=found[0].path)
    return AllOf((Related("imports", home, 2), holding(found[0].name), Not(Related("within", home))))


def decorator_by_text(naming: Naming, name: str, kind: Kind) -> Condition | None:
    """The graph has the decorators of classes and functions, but not those of fields and parameters."""
    if kind != "field" and name in names.all_decorators(naming.reader):
        return None
    written = [each for each in (f"@{name}", f"[{name}]", f"[{name}(") if naming.occurs(each)]
    return any_spelling(naming, map(holding, written)) if written else None


def returning_value(naming: Naming, name: str) -> Condition | None:
    """An error of Go is a variable, and is returned where other languages throw."""
    if naming.labels(Form(symbol=name)) != {"Variable"}:
        return None
    lines = (each.text.strip() for each in texts.occurrences(naming.reader, name))
    returns = sorted({line for line in lines if "return " in line.partition(name)[0] and ".Is(" not in line})
    return any_spelling(naming, map(holding, returns)) if returns else None


def any_spelling(naming: Naming, spellings: Iterable[Condition]) -> Condition:
    """Of the texts that may show something, those that the project has."""
    naming.doubt = BY_MARKS
    given = list(spellings)
    return any_of(*(each for each in given if naming.exists(Form(where=(each,))))) or given[0]


def status(number: int) -> Condition | None:
    """The ways in which frameworks spell an HTTP status."""
    from http import HTTPStatus

    name = next((each.name for each in HTTPStatus if each == number), None)
    if name is None:
        return None
    camel = name.title().replace("_", "")
    spellings = (str(number), f"HTTP_{number}_{name}", f"Status{camel}", f"Status{number}{camel}")
    members = (f"httpStatus.{name}", f"HttpStatus.{name}", f"StatusCode.{camel}", f"HttpStatusCode.{camel}")
    return any_of(*map(holding, (*spellings, *members, f"{camel}(")))
