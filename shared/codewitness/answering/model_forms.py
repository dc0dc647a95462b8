"""Tells a model about analyses and logical forms, and reads the one that it chooses."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

import msgspec

from codewitness import analyses
from codewitness.analyses.query.terms import MEANINGS, SORTS
from codewitness.answer import AnalysisCall
from codewitness.errors import InvalidInput, NotFound
from codewitness.llm.extraction import find_query

_OBJECT = re.compile(r'\{\s*"')
_FORMS = """\
A form is {{"kind", "symbol", "where": [conditions], "order": {{"by", "ascending"}}, "limit", "count", "per"}}, \
all optional.
- kind: {kinds}. symbol: the name of one thing.
- order.by: lines, complexity, parameter_count, or a relation to count. count: "symbols". \
per: file, folder, class, language, service or project. These four go only on the outermost form.
- {{"op": "has", "property", "test", "value"}}: any property above, or parameter_count. \
test: =, <, <=, >, >=, starts_with, ends_with or contains; leave out test and value for a boolean or for being present.
- {{"op": "related", "relation", "to": form, "depth": number or "any", "times": {{"test", "value"}}, \
"scope": "every", "itself" or "mutual"}}. relation/inverse: {relations}. A path is the symbol of a folder or module.
- {{"op": "not", "condition"}}, {{"op": "and" or "or", "conditions"}}
Example: Which subclasses of Exporter have no docstring?
```json
{{"analysis": "find", "arguments": {{"form": {{"kind": "class", "where": [\
{{"op": "related", "relation": "inherits", "to": {{"symbol": "Exporter"}}, "depth": "any"}}, \
{{"op": "not", "condition": {{"op": "has", "property": "docstring"}}}}]}}}}}}
```"""
_SAID_BY_A_FORM = ("callers", "callees", "definition", "members", "subclasses", "importers")
_RANKINGS = ("most_called", "longest", "most_complex")


class _Choice(msgspec.Struct, forbid_unknown_fields=True):
    analysis: str
    arguments: dict[str, object] = {}


def describe_analyses(offered: Iterable[analyses.Analysis]) -> str:
    """A line for each: its name, its parameters, with `?` after an optional one, and what it gives."""
    lines = []
    for analysis in offered:
        names = (each.name if each.required else f"{each.name}?" for each in analysis.parameters)
        lines.append(f"{analysis.name}({', '.join(names)}): {analysis.description}")
    return "\n".join(lines)


def describe_forms() -> str:
    left_out = (*_SAID_BY_A_FORM, *_RANKINGS, "source")
    offered = [each for each in analyses.catalog() if each.name not in left_out and not each.by_name_only]
    relations = ", ".join(f"{name}/{each.inverse}" for name, each in MEANINGS.items() if not each.backwards)
    forms = _FORMS.format(kinds=", ".join(SORTS), relations=relations)
    return f"Analyses. Each also takes `only`, a form that its rows must meet.\n{describe_analyses(offered)}\n{forms}"


def read_call(reply: str) -> AnalysisCall | None:
    """The analysis that a reply chooses, or None for Cypher or prose. Raises `InvalidInput` for a faulty one."""
    opening = _OBJECT.search(reply)
    if opening is None or find_query(reply):
        return None
    try:
        written, _ = json.JSONDecoder().raw_decode(reply, opening.start())
        if "analysis" not in written:
            written = {"analysis": "find", "arguments": written if "form" in written else {"form": written}}
        choice = msgspec.convert(written, _Choice)
        return AnalysisCall(choice.analysis, analyses.check_arguments(choice.analysis, choice.arguments))
    except (ValueError, RecursionError, NotFound) as error:
        raise InvalidInput(str(error)) from None
