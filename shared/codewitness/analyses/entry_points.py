"""Where a run of a project's code starts."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import SYMBOL_ITEMS, answer_from_query
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Answer, Row
from codewitness.graph.vocabulary import CODE

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_WAYS_IN = (
    ("(:Project)-[e:STARTS]->(n) WHERE NOT n.is_test", "e.role", "null"),
    ("(e:Route)<-[:HANDLES]-(n) WHERE NOT coalesce(e.is_test, n.is_test)", "'route'", "e.name"),
    ("(e:Topic)<-[:CONSUMES]-(n) WHERE NOT n.is_test", "'consumer'", "e.name"),
)
_MAINS = (
    # A script also starts at the functions of its own that it calls.
    "(:Project)-[e:STARTS]->(start)-[:CALLS*0..1]->(n) WHERE NOT n.is_test AND e.role IN ['main', 'script'] "
    "AND (n.id = start.id OR start:Module AND n.path = start.path)",
    "e.role",
    "null",
)
_TASKS = ("(:Project)-[e:STARTS]->(n) WHERE NOT n.is_test AND e.role = 'task'", "e.role", "null")
_BRANCH = "MATCH {}\n{where}RETURN {} AS role, {} AS trigger, {symbol}"
_WHOLE = """CALL {{
{}
}}
RETURN role, trigger, name, qualified_name, kind, path, start_line, end_line, project
ORDER BY NOT role IN ['main', 'script'], role = 'migration', role, project, path, start_line, trigger"""


class WaysIn(Arguments, frozen=True):
    mains: Annotated[bool, Meta(description="Only the mains and scripts.")] = False
    tasks: Annotated[bool, Meta(description="Only the background jobs.")] = False


def entry_points(reader: SnapshotReader, arguments: WaysIn) -> Answer:
    only = Filter(reader, arguments.only)
    where = only.where("n", CODE)
    ways = [way for way, is_wanted in ((_MAINS, arguments.mains), (_TASKS, arguments.tasks)) if is_wanted] or _WAYS_IN
    branches = (_BRANCH.format(*way, where=where.cypher, symbol=SYMBOL_ITEMS) for way in ways)
    cypher = _WHOLE.format("\nUNION ALL\n".join(branches))
    answer = answer_from_query(reader, cypher, where.parameters, partial(_prose, arguments), only.caveats)
    return only.gap_check().all_of(("STARTS", "HANDLES", "CONSUMES"), only.covers).qualify(answer)


def _prose(asked: WaysIn, rows: list[Row]) -> str:
    if not rows:
        kinds = (("main or script", asked.mains), ("background job", asked.tasks))
        return f"No {' or '.join(kind for kind, is_wanted in kinds if is_wanted) or 'entry point'} was found."
    by_role = defaultdict(list)
    for row in rows:
        by_role[row["role"]].append(f"`{row['trigger'] or row['name']}` ({row['path']}:{row['start_line']})")
    lines = [f"- {role}: {listed(each)}" for role, each in by_role.items()]
    return "\n".join([f"{counted(len(rows), 'entry point')}.", *lines])


ENTRY_POINTS = Analysis(
    "entry_points",
    "Mains, scripts, commands, routes, tasks, consumers and migrations.",
    WaysIn,
    entry_points,
    lambda asked: (
        "Where does the app start?"
        if asked.mains
        else f"List the {'background jobs' if asked.tasks else 'entry points'}."
    ),
)
