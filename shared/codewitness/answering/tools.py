"""The agent's tools. They reach only the session's snapshots, and they remember which lines they returned."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from codewitness import analyses
from codewitness.analyses.search import search
from codewitness.answer import Answer, Evidence, Notice
from codewitness.answering.cypher_gaps import check_cypher
from codewitness.answering.dispatch import read_rule
from codewitness.answering.grounding import Citation, place
from codewitness.errors import InvalidInput, NotFound, QueryFailed, SourceError
from codewitness.llm.replies import Message, ToolCall
from codewitness.llm.tool_specs import openai_tool, query_properties

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_OUTPUT_LENGTH = 6000
_VALUE_LENGTH = 300
_SEARCH_HITS = 8

Line = Annotated[int, msgspec.Meta(ge=1)]


class _Analyse(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] | None = None


class _Query(msgspec.Struct, forbid_unknown_fields=True):
    query: str
    parameters: dict[str, Any] | None = None


class _Search(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]


class _Read(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    start_line: Line | None = None
    end_line: Line | None = None
    project: str | None = None


def _offered_analyses() -> list[analyses.Analysis]:
    # `query_graph` and `read_file` do the work of these two, and cost fewer tokens to describe.
    return [analysis for analysis in analyses.catalog() if analysis.name not in ("find", "source")]


def tool_specs() -> list[Message]:
    text, number = {"type": "string"}, {"type": "integer"}
    offered = _offered_analyses()
    signatures = "\n".join(
        f"{analysis.name}({', '.join(each.name + '?' * (not each.required) for each in analysis.parameters)}): "
        f"{analysis.description}"
        for analysis in offered
    )
    analysis = {"name": {**text, "enum": [each.name for each in offered]}, "arguments": {"type": "object"}}
    return [
        openai_tool("run_analysis", f"Runs an exact analysis. Prefer it to Cypher.\n{signatures}", analysis, ["name"]),
        openai_tool("query_graph", "Runs read-only Cypher over the graph.", query_properties(), ["query"]),
        openai_tool("semantic_search", "Finds symbols by what they do, best first.", {"text": text}, ["text"]),
        openai_tool(
            "read_file",
            "Reads numbered lines of an indexed source file.",
            {"path": text, "start_line": number, "end_line": number, "project": text},
            ["path"],
        ),
    ]


class Toolbox:
    """Runs a model's tool calls for one question."""

    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self._tools: dict[str, tuple[type[Any], Callable[[Any], str]]] = {
            "run_analysis": (_Analyse, self._analyse),
            "query_graph": (_Query, self._query),
            "semantic_search": (_Search, self._search),
            "read_file": (_Read, self._read),
        }
        self._read_lines: dict[tuple[str, str], set[int]] = {}
        self._places: set[Evidence] = set()
        self.caveats: list[Notice] = []
        self.last_query: Answer | None = None
        """The last answer that has Cypher behind it."""

    def call(self, call: ToolCall) -> str:
        """The tool's output. A mistake of the model's comes back as an error that it can read."""
        with self._reader.steps.step("tool", name=call.name, arguments=call.arguments) as step:
            try:
                output = self._dispatch(call)
            except (InvalidInput, NotFound, QueryFailed, SourceError, msgspec.DecodeError) as error:
                step["error"] = str(error)
                output = f"Error: {error}"[:_OUTPUT_LENGTH]
            step["output"] = output
        return output

    @property
    def paths(self) -> set[str]:
        """The files of which a tool returned some line."""
        return {path for _, path in self._read_lines} | {item.path for item in self._places if item.path}

    def evidence_for(self, citation: Citation) -> list[Evidence]:
        """The returned lines that a citation points at, if any.

        Of a symbol that was only listed, the model has seen the place and not the body, so only the place counts.
        """
        first, last = citation.start_line, citation.end_line
        found = [
            self._reader.evidence(project, path, first, last)
            for (project, path), lines in self._read_lines.items()
            if 0 <= last - first < len(lines) and lines.issuperset(range(first, last + 1))
        ]
        # A listed place keeps its own commit: `changes` cites removed code at the older one.
        found += [
            msgspec.structs.replace(item, end_line=last)
            for item in self._places
            if first == item.start_line and last in (first, item.end_line)
        ]
        named = [item for item in found if item.path == citation.path]
        named = named or [item for item in found if citation.names(str(item.path))]
        if len({item.path for item in named}) > 1:
            return []
        return sorted(set(named), key=lambda item: (item.project, item.commit))

    def _dispatch(self, call: ToolCall) -> str:
        if call.name not in self._tools:
            raise InvalidInput(f"There is no tool named {call.name[:100]!r}. Use one of: {', '.join(self._tools)}.")
        shape, tool = self._tools[call.name]
        try:
            arguments = msgspec.json.decode(call.arguments, type=shape, strict=False)
        except RecursionError:
            raise InvalidInput("The arguments are nested too deeply.") from None
        return tool(arguments)

    def _analyse(self, request: _Analyse) -> str:
        arguments = analyses.check_arguments(request.name, request.arguments or {})
        return self._report(analyses.run(self._reader, request.name, arguments, read_rule))

    def _search(self, request: _Search) -> str:
        return self._report(search(self._reader, request.text, _SEARCH_HITS))

    def _query(self, request: _Query) -> str:
        verdict = self._reader.check(request.query, request.parameters)
        if verdict.verdict == "reject":
            raise InvalidInput(" ".join(map(str, verdict.errors)))
        result = self._reader.run(verdict, request.parameters)
        answer = Answer(
            outcome="answered",
            cypher=verdict.cypher,
            parameters=request.parameters or {},
            rows=result.rows,
            truncated=result.truncated,
            evidence=result.evidence,
            caveats=list(result.caveats),
        )
        return self._report(check_cypher(self._reader, verdict.cypher or "", request.parameters).qualify(answer))

    def _report(self, answer: Answer) -> str:
        if answer.outcome != "answered":
            return _dump({"outcome": answer.outcome, "message": answer.answer, "candidates": answer.candidates[:10]})
        # `via` says the same as `chain` in far fewer tokens.
        brief = [{column: value for column, value in row.items() if column != "chain"} for row in answer.rows]
        rows = _fitting([_shortened(row) for row in brief], _OUTPUT_LENGTH * 2 // 3)
        shown = _dump(rows)
        located = sorted((item for item in answer.evidence if item.path), key=lambda item: str(item.path) not in shown)
        places = _fitting([place(item) for item in located], _OUTPUT_LENGTH // 3)
        self._places.update(located[: len(places)])
        self.caveats += answer.caveats
        if answer.cypher:
            self.last_query = answer
        truncated = answer.truncated or len(rows) < len(answer.rows)
        caveats = [caveat.message for caveat in answer.caveats]
        return _dump({"rows": rows, "truncated": truncated, "places": places, "caveats": caveats})

    def _read(self, request: _Read) -> str:
        path = posixpath.normpath(request.path.replace("\\", "/"))
        project = request.project or self._project_of(path)
        lines = self._reader.read_file(project, path).removesuffix("\n").split("\n")
        first = request.start_line or 1
        wanted = lines[first - 1 : request.end_line]
        if not wanted:
            raise InvalidInput(f"There are no such lines. {path} has {len(lines)}.")
        shown = _fitting([f"{number}: {_shortened(line)}" for number, line in enumerate(wanted, first)], _OUTPUT_LENGTH)
        self._read_lines.setdefault((project, path), set()).update(range(first, first + len(shown)))
        return "\n".join([f"{path}, lines {first}-{first + len(shown) - 1} of {len(lines)}", *shown])

    def _project_of(self, path: str) -> str:
        holders = [each.project for each in self._reader.snapshots if path in self._reader.paths(each.project)]
        if not holders:
            raise NotFound(f"{path[:200]!r} is not an indexed file. Give a path as another tool returned it.")
        if len(holders) > 1:
            raise InvalidInput(f"{path} is in several projects: {', '.join(holders)}. Give `project`.")
        return holders[0]


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    return value[:_VALUE_LENGTH] + "…" if isinstance(value, str) and len(value) > _VALUE_LENGTH else value


def _fitting(items: list[Any], length: int) -> list[Any]:
    """The first items, as many as fit in so many characters."""
    for count, item in enumerate(items):
        length -= len(_dump(item))
        if length < 0:
            return items[:count]
    return items
