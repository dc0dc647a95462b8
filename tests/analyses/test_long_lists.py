"""A walk may reach more symbols than an engine can test against a list."""

import pytest

from codewitness import Codewitness
from codewitness.analyses.query.form import Form, Has, Not, Related, to_json
from tests.support import server_url, write_tree

COUNT = 400
TREE = "--- tasks.py\n" + "".join(
    [
        *(f"def task{number}(): ...\n" for number in range(COUNT)),
        *(f"def first{size}():\n" + "".join(f"    task{number}()\n" for number in range(size)) for size in (150, 390)),
    ]
)


@pytest.fixture(scope="module", params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def tasks(request, tmp_path_factory):
    graph_url = server_url("GRAPH") if request.param == "neo4j" else None
    with Codewitness(home=tmp_path_factory.mktemp("home"), graph_url=graph_url) as witness:
        root = write_tree(tmp_path_factory.mktemp("tasks"), TREE)
        for project in ("main", "fork"):
            witness.index(root, project=project)
        yield witness
        for project in ("main", "fork"):
            witness.delete(project)


@pytest.mark.parametrize("projects", [["main"], ["main", "fork"]])
@pytest.mark.parametrize("size", [150, 390])
def test_what_a_walk_missed_is_found_with_the_shorter_list_and_replays(tasks, size, projects):
    missed = Not(Related("reached_by", Form(symbol=f"first{size}@main")))
    form = Form("function", where=(missed, Has("name", "starts_with", "task")))
    record = tasks.analyse("find", form=to_json(form), projects=projects, limit="all")
    expected = {("main", number) for number in range(size, COUNT)}
    expected |= {("fork", number) for number in range(COUNT) if "fork" in projects}
    assert {(row["project"], int(row["name"].removeprefix("task"))) for row in record.rows} == expected
    assert ("unreached" in record.parameters) == (size > COUNT * len(projects) / 2)
    assert tasks.replay(record.id).reproduced
