import pytest

from codewitness import Codewitness, NotFound
from tests.analyses.impact.conftest import LIBRARY
from tests.support import commit


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    edited = LIBRARY.replace('os.environ["ARCHIVE_KEY"]', "None").replace("def renew", "\n\n    def extend")
    commits = [commit(folder / "library", text) for text in (LIBRARY, edited, "--- README.md\n")]
    with Codewitness(home=folder / "home") as witness:
        witness.index(folder / "library")
        yield witness, folder / "library", commits


def test_a_range_names_its_symbols_their_users_the_routes_and_the_tests(history):
    witness, _, (first, _, last) = history
    record = witness.ask(f"What changed since {first[:10]}?")
    found = {}
    for row in record.rows:
        found.setdefault(row["change"], set()).add(row["name"])
    assert (found["removed"], found["added"], found["altered"]) == ({"renew"}, {"extend", "README.md"}, {"unlock"})
    assert (found["route"], found["test"]) == ({"POST /loans"}, {"test_unlock", "test_locked", "test_borrow"})
    assert {"lend", "borrow"} <= found["affected"]
    assert {each.commit for each in record.evidence} == {first, last}


def test_a_replay_compares_the_same_commits_after_the_branch_has_moved(history):
    witness, repository, (first, second, _) = history
    assert "no indexed symbol changed" in witness.analyse("changes", base=second).answer
    record = witness.analyse("changes", base="HEAD~2", head="HEAD~1")
    assert record.analysis.arguments == {"base": first, "head": second}
    commit(repository, "--- README.md\nMore.\n")
    assert witness.replay(record.id).reproduced


def test_an_unknown_revision_is_named(history):
    with pytest.raises(NotFound, match="v9"):
        history[0].analyse("changes", base="v9")
