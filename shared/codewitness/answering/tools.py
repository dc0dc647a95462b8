"""The agent's tools. They reach only the job's snapshots, and they remember which lines they returned."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from codewitness import analyses
from codewitness.analyses.search import search
from codewitness.answer import Answer, Evidence, Notice
from codewitness.answering.cypher_gaps import check_cypher
from codewitness.answering.dispatch import read_rule
from codewitness.answering.file_tools import FileTools, Grep, Listing, Read
from codewitness.answering.grounding import Citation, place
from codewitness.answering.model_forms import describe_analyses
from codewitness.answering.tool_output import OUTPUT_LENGTH, dump, fitting, shortened
from codewitness.errors import InvalidInput, NotFound, QueryFailed, SourceError
from codewitness.llm.replies import Message, ToolCall
from codewitness.llm.tool_specs import openai_tool, query_properties

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_SEARCH_HITS = 8


class _Analyse(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] | None = None


class _Query(msgspec.Struct, forbid_unknown_fields=True):
    query: str
    parameters: dict[str, Any] | None = None


class _Search(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]


def _offered_analyses() -> list[analyses.Analysis]:
    # `query_graph` and `read_file` do the work of these, and cost fewer tokens to describe.
    return [each for each in analyses.catalog() if each.name not in ("find", "source") and not each.by_name_only]


def tool_specs() -> list[Message]:
    text, number = {"type": "string"}, {"type": "integer"}
    offered = _offered_analyses()
    signatures = describe_analyses(offered)
    analysis = {"name": {**text, "enum": [each.name for each in offered]}, "arguments": {"type": "object"}}
    return [
        openai_tool("run_analysis", f"Runs an exact analysis. Prefer it to Cypher.\n{signatures}", analysis, ["name"]),
        openai_tool("query_graph", "Runs read-only Cypher over the graph.", query_properties(), ["query"]),
        openai_tool("semantic_search", "Finds symbols by what they do, best first.", {"text": text}, ["text"]),
        openai_tool(
            "grep",
            "Finds the lines that hold a text, in any case. It is no regular expression, but `|` separates choices.",
            {"text": text, "folder": text},
            ["text"],
        ),
        openai_tool("list_files", "Lists the files under a folder, by default the root.", {"folder": text}, []),
        openai_tool(
            "read_file",
            "Reads numbered lines of source, documentation, a template or configuration.",
            {"path": text, "start_line": number, "end_line": number, "project": text},
            ["path"],
        ),
    ]


class Toolbox:
    """Runs a model's tool calls for one question."""

    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self._files = FileTools(reader)
        self._tools: dict[str, tuple[type[Any], Callable[[Any], str]]] = {
            "run_analysis": (_Analyse, self._analyse),
            "query_graph": (_Query, self._query),
            "semantic_search": (_Search, self._search),
            "grep": (Grep, self._files.grep),
            "list_files": (Listing, self._files.list_files),
            "read_file": (Read, self._files.read),
        }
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
                output = f"Error: {error}"[:OUTPUT_LENGTH]
            step["output"] = output
        return output

    @property
    def paths(self) -> set[str]:
        """The files of which a tool returned some line."""
        return {path for _, path in self._files.shown} | {item.path for item in self._places if item.path}

    def evidence_for(self, citation: Citation) -> list[Evidence]:
        """The returned lines that a citation points at, if any.

        Of a symbol that was only listed, the model has seen the place and not the body, so only the place counts.
        """
        first, last = citation.start_line, citation.end_line
        found = [
            self._reader.evidence(project, path, first, last)
            for (project, path), lines in self._files.shown.items()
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
            return dump({"outcome": answer.outcome, "message": answer.answer, "candidates": answer.candidates[:10]})
        # `via` says the same as `chain` in far fewer tokens.
        brief = [{column: value for column, value in row.items() if column != "chain"} for row in answer.rows]
        rows = fitting([shortened(row) for row in brief], OUTPUT_LENGTH * 2 // 3)
        shown = dump(rows)
        located = sorted((item for item in answer.evidence if item.path), key=lambda item: str(item.path) not in shown)
        places = fitting([place(item) for item in located], OUTPUT_LENGTH // 3)
        self._places.update(located[: len(places)])
        self.caveats += answer.caveats
        if answer.cypher:
            self.last_query = answer
        truncated = answer.truncated or len(rows) < len(answer.rows)
        caveats = [caveat.message for caveat in answer.caveats]
        return dump({"rows": rows, "truncated": truncated, "places": places, "caveats": caveats})
