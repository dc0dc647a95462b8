"""What the Cypher generator is told. Nothing here comes from a graph."""

from __future__ import annotations

import json
from collections.abc import Sequence

from codewitness.graph.vocabulary import SCHEMA
from codewitness.llm.examples import ROW_LIMIT, few_shot_examples
from codewitness.llm.replies import Message
from codewitness.settings import Settings

DECLINE = "CANNOT_ANSWER"

JOINS = {
    "a calls the route or rpc that b handles": (
        "MATCH (a)-[:ASKS_FOR]->(p:Port), (b)-[:HANDLES]->(:Route)-[:PROVIDES]->(q:Port) WHERE p.key = q.key"
    ),
    "a publishes what b consumes": "MATCH (a)-[:PUBLISHES]->(p:Topic), (b)-[:CONSUMES]->(q:Topic) WHERE p.id = q.id",
    "a calls b, of a library": (
        "MATCH (a)-[:CALLS]->(e:External), (b:Function) WHERE e.qualified_name = b.qualified_name"
    ),
}

_REPLY = (
    "Reply with a Cypher query alone, in a ```cypher fence. Never leave out a condition. If the graph cannot answer "
    f"the whole question, or the question asks to change anything, reply `{DECLINE}: ` and a short reason."
)
_FORM_FIRST = (
    "If an analysis says the whole question, reply with it alone, in a ```json fence, as in the example: it follows "
    "calls through base classes and knows what it may miss. If not, write Cypher."
)
_STRICT_RULE = "Use only MATCH, OPTIONAL MATCH, WHERE, WITH, RETURN, ORDER BY and LIMIT, and no subquery."


def describe_graph(settings: Settings) -> str:
    """The schema, and the rules that a query must keep to pass the gate."""
    procedures = ", ".join(settings.allowed_procedures)
    rules = [
        "Write one read-only statement, in Neo4j's Cypher, that ends in RETURN.",
        "Use only the labels, relationships, directions and properties above.",
        f"Bound every variable-length path, at most as [:CALLS*1..{settings.max_depth}].",
        f"End with LIMIT {settings.max_result_rows}, unless the question asks for fewer rows.",
        f"Call only procedures that start with: {procedures}." if procedures else "Call no procedures.",
        "`name` is bare (`post`), and `qualified_name` has the module and class too. Match names as they are spelt.",
        "Paths are relative, with forward slashes. `language` is in lower case. `lines` of a node is a count.",
        "`decorators` holds each one twice, dotted and bare: @app.task(x) gives 'app.task' and 'task'. "
        "Test it with IN, and never count or unwind it.",
        "`is_public` is the symbol's own visibility: no leading underscore, exported or declared public. "
        "A public method's class may be private. Tests can be public too: `is_test` tells them apart.",
        "A caller may be a Module or Class as well as a Function. Subclasses are those at any depth.",
        "One edge stands for all its sites, which its `lines` lists. Calling a class is INSTANTIATES, not CALLS.",
        "For a symbol, return qualified_name, path and start_line. Name every column with AS.",
        "Queries are already confined to the active projects. Filter on `project` only to tell them apart.",
    ]
    if settings.strict:
        rules.append(_STRICT_RULE)
    return "\n".join([SCHEMA.describe(), "", "Rules:", *(f"- {rule}" for rule in rules)])


def describe_projects(projects: Sequence[str]) -> str:
    if not projects:
        return ""
    active = f"Active projects: {json.dumps(list(projects), ensure_ascii=False)}"
    if len(projects) == 1:
        return active
    joins = (f"- {what}: {pattern}" for what, pattern in JOINS.items())
    return "\n".join([active, "No edge joins two projects. To go from `a` in one to `b` in another:", *joins])


def opening_messages(question: str, projects: Sequence[str], settings: Settings, forms: str = "") -> list[Message]:
    """The examples lie in the system message, which a server short of context keeps when it drops older turns.

    Given a description of the analyses and their `forms`, the model is asked to prefer them.
    """
    sections = [
        "You translate a question about source code into a query over this graph.",
        describe_graph(settings),
        describe_projects(projects),
        *_examples(settings)[: settings.few_shot_count],
        f"{forms}\n\n{_FORM_FIRST}" if forms else "",
        _REPLY + " Write values into the query: there are no $parameters.",
    ]
    return [{"role": "system", "content": "\n\n".join(filter(None, sections))}, {"role": "user", "content": question}]


def repair_messages(cypher: str, errors: Sequence[str]) -> list[Message]:
    listed = "\n".join(f"- {error}" for error in errors)
    return [
        {"role": "assistant", "content": _fenced(cypher)},
        {"role": "user", "content": f"That query cannot be used:\n{listed}\nCorrect it. {_REPLY}"},
    ]


def form_repair_messages(reply: str, error: str) -> list[Message]:
    return [
        {"role": "assistant", "content": reply},
        {"role": "user", "content": f"That cannot be used. {error}\nCorrect it, or write Cypher."},
    ]


def _examples(settings: Settings) -> list[str]:
    """The examples, fitted to the settings, since a model copies them more surely than it keeps rules."""
    limit = f" LIMIT {settings.max_result_rows}"
    return [
        f"Example: {example.question}\n{_fenced(example.cypher.replace(ROW_LIMIT, limit))}"
        for example in few_shot_examples(seed=settings.few_shot_seed)
        if not (settings.strict and "EXISTS {" in example.cypher)
    ]


def _fenced(cypher: str) -> str:
    return f"```cypher\n{cypher}\n```"
