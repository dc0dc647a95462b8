import pytest

from codewitness import NotFound
from codewitness.analyses.review import consequences
from tests.analyses.review.conftest import ALL_TESTS, caveats, named
from tests.support import commit, git, write_tree

STONES = "mill/grain/stones.py"


def still_used(record):
    return {(row["name"], row["still_uses"]) for row in record.rows if row["still_uses"]}


def test_only_the_branchs_own_changes_count_committed_or_not(branch):
    git(branch.folder, "checkout", "-q", "main")
    commit(branch.folder, "--- mill/late.py\ndef later(): ...\n")
    git(branch.folder, "checkout", "-q", "work")
    branch.replace(STONES, "0.8", "0.7")
    commit(branch.folder, "--- README.md\nA water mill.\n")
    branch.replace(STONES, "return stone", "return [stone]")
    record = branch.review()
    assert (named(record, "altered"), named(record, "removed")) == ({"grind", "dress", "README.md"}, set())
    assert (named(record, "test"), named(record, "affected"), record.complete) == ({"test_fill"}, {"fill"}, True)
    assert [row["name"] for row in record.rows if row["untested"]] == ["dress"]
    assert branch.test_files() == ["tests/test_fill.py"]
    committed = branch.witness.analyse("changes", base="main...HEAD", projects="mill")
    assert (named(committed, "altered"), named(committed, "removed")) == ({"grind", "README.md"}, set())
    assert branch.witness.replay(committed.id).reproduced


def test_a_rename_or_a_move_is_one_change_and_its_leftover_users_are_named(branch):
    branch.replace(STONES, "def grind", "def crush")
    branch.replace(STONES, "class Sieve:\n    def shake(self, flour):\n        return flour - 1\n", "")
    branch.write("--- mill/grain/sieves.py\nclass Sieve:\n    def shake(self, flour):\n        return flour - 1\n")
    record = branch.review()
    assert (named(record, "renamed"), named(record, "moved")) == ({"crush"}, {"Sieve"})
    assert (named(record, "removed"), named(record, "added")) == (set(), {"sieves"})
    assert still_used(record) == {("fill", "grind"), ("sacks", "grind")}
    branch.replace("mill/grain/sacks.py", "grind", "crush")
    branch.replace("mill/grain/sacks.py", "import yaml", "import yaml, mill.grain.sieves")
    assert still_used(branch.review()) == set()
    assert branch.test_files() == ["tests/test_fill.py", "tests/test_label.py"]


def test_a_renamed_file_is_one_change(branch):
    git(branch.folder, "mv", STONES, "mill/grain/querns.py")
    record = branch.review()
    assert [(row["change"], row["name"]) for row in record.rows if not row["depth"]] == [("renamed", "querns")]
    assert ("fill", "grind") in still_used(record)


def test_a_removed_route_names_who_still_requests_it_in_any_project(branch):
    client = "--- buy.py\nimport requests\n\ndef stock():\n    return requests.get('http://mill/sacks/count')\n"
    branch.witness.index(write_tree(branch.folder.parent / "bakery", client))
    branch.replace("mill/web/api.py", '"/sacks"', '"/bags"')
    record = branch.review(projects=["mill", "bakery"], repository="mill")
    assert (named(record, "removed"), named(record, "added")) == ({"GET /sacks/count"}, {"GET /bags/count"})
    assert still_used(record) == {("test_count", "GET /sacks/count"), ("stock", "GET /sacks/count")}
    assert named(record, "test") == {"test_count"}


@pytest.mark.parametrize(
    ("path", "old", "new", "package"),
    [("requirements.txt", "5.4", "6.0", "pyyaml"), ("uv.lock", 'version = "1"', 'version = "3"', "cython")],
)
def test_a_changed_dependency_affects_its_users(branch, path, old, new, package):
    branch.replace(path, old, new)
    record = branch.review()
    assert (named(record, "altered"), named(record, "test"), record.complete) == ({package}, {"test_label"}, True)
    assert "label" in named(record, "affected")


def test_a_file_that_cannot_be_followed_is_named_and_every_test_is_run(branch):
    branch.write("--- prices.csv\nrye,4\n--- mill/page.html\n<p>\n")
    record = branch.review(tests=True)
    assert ([row["path"] for row in record.rows], record.complete) == (ALL_TESTS, False)
    assert "prices.csv" in caveats(record)["all_tests"]
    assert "mill/page.html" in caveats(record)["unfollowed_files"]


def test_an_edit_after_indexing_is_not_passed_over(branch):
    branch.review()
    branch.replace(STONES, "0.8", "0.7")
    record = branch.witness.analyse("review", projects="mill")
    assert record.complete is False and "after it was indexed" in caveats(record)["unfollowed_files"]


def test_the_tests_widen_through_a_call_that_was_not_resolved(branch):
    git(branch.folder, "checkout", "-q", "main")
    commit(branch.folder, "--- tests/test_any.py\ndef test_any(thing):\n    thing.shake(2)\n")
    branch.replace(STONES, "flour - 1", "flour - 2")
    record = branch.review(tests=True)
    assert ([row["path"] for row in record.rows], record.complete) == (["tests/test_any.py"], False)
    assert "tests/test_any.py:2" in caveats(record)["wider_tests"]


def test_only_new_violations_count_and_the_branch_cannot_switch_the_rules_off(branch):
    branch.write("--- .codewitness.toml\n--- mill/grain/new.py\n\nfrom mill.web import api\n")
    violations = [row for row in branch.review().rows if row["change"] == "violation"]
    found = [(row["rule"], row["path"], row["at_lines"]) for row in violations]
    assert found == [("grain knows no web", "mill/grain/new.py", [2])]


def test_a_branch_that_spoils_the_file_of_rules_fails(branch):
    branch.write("--- .codewitness.toml\n[[rules\n")
    (violation,) = (row for row in branch.review().rows if row["change"] == "violation")
    assert "malformed" in violation["detail"]


def test_a_rule_that_is_not_understood_or_names_nothing_fails(branch):
    rules = {
        "sound": "modules in mill/web/ that import modules in mill/grain/",
        "broken": "modules in mill/grain/ that import modules in mill/web/",
        "unread": "wobbly gizmos frobnicate",
        "no such name": "functions that call `thresh`",
        "no such folder": "modules in barn/ that import modules in mill/web/",
        "no such things": "tables that fill reads",
        "a number": "how many functions are there?",
    }
    text = "".join(f'[[rules]]\nname = "{name}"\nnever = "{never}"\n' for name, never in rules.items())
    branch.write(f"--- .codewitness.toml\n{text}")
    branch.witness.index(branch.folder)
    record = branch.witness.analyse("check", projects="mill")
    assert {row["rule"] for row in record.rows if row["kind"] == "rule"} == set(rules) - {"sound", "broken"}
    assert [(row["path"], row["at_lines"]) for row in record.rows if row["kind"] != "rule"] == [
        ("mill/grain/old.py", [1])
    ]
    assert record.complete is False
    assert "no such folder: cannot be judged. The indexed code has no folder `barn/`." in record.answer


def test_a_rule_is_not_broken_by_its_own_text(branch):
    branch.write('--- .codewitness.toml\n[[rules]]\nname = "tidy"\nnever = "which lines hold the text `FIXME`?"\n')
    branch.witness.index(branch.folder)
    assert branch.witness.analyse("check", projects="mill").rows == []


def test_a_shallow_clone_is_told_how_to_fetch_its_base(branch, tmp_path):
    commit(branch.folder, "--- README.md\nMore.\n")
    git(tmp_path, "clone", "-q", "--depth=1", branch.folder.as_uri(), "shallow")
    branch.witness.index(tmp_path / "shallow")
    with pytest.raises(NotFound, match="git fetch --unshallow"):
        branch.witness.analyse("review", base="main", projects="shallow")


def test_a_table_that_is_only_queried_now_is_removed_and_the_record_of_uncommitted_edits_replays(branch):
    git(branch.folder, "checkout", "-q", "main")
    tables = """
        --- mill/ledger.py
        from sqlalchemy import Column, Integer
        from sqlalchemy.orm import declarative_base

        class Sale(declarative_base()):
            __tablename__ = "sales"
            id = Column(Integer, primary_key=True)

        def takings(cursor):
            return cursor.execute("SELECT count(*) FROM sales")
    """
    commit(branch.folder, tables)
    branch.replace("mill/ledger.py", '"sales"', '"deals"')
    record = branch.review()
    assert (named(record, "removed"), named(record, "added")) == ({"sales"}, {"deals"})
    assert ("Sale" in named(record, "altered"), still_used(record)) == (True, {("takings", "sales")})
    assert branch.witness.replay(record.id).reproduced


def test_a_removed_rpc_names_the_client_that_still_calls_it(branch):
    git(branch.folder, "checkout", "-q", "main")
    service = """
        --- mill/wheel.proto
        package mill;
        service Wheel {
          rpc Start(A) returns (B);
          rpc Stop(A) returns (B);
        }
        --- mill/wheel.py
        import wheel_pb2_grpc
        class Wheel(wheel_pb2_grpc.WheelServicer):
            def Start(self, request, context): ...
            def Stop(self, request, context): ...
    """
    commit(branch.folder, service)
    client = "--- halt.py\nimport wheel_pb2_grpc\n\ndef halt(channel):\n    wheel_pb2_grpc.WheelStub(channel).Stop(1)\n"
    branch.witness.index(write_tree(branch.folder.parent / "sluice", client))
    branch.replace("mill/wheel.proto", "  rpc Stop(A) returns (B);\n", "")
    branch.replace("mill/wheel.py", "    def Stop(self, request, context): ...\n", "")
    record = branch.review(projects=["mill", "sluice"], repository="mill")
    assert named(record, "removed") == {"GRPC /mill.Wheel/Stop", "Stop"}
    assert still_used(record) == {("halt", "GRPC /mill.Wheel/Stop")}


def test_a_decorator_belongs_to_the_function_below_it(branch):
    git(branch.folder, "checkout", "-q", "main")
    guarded = """
        --- mill/web/doors.py
        from mill.web.api import router

        def only(role):
            def decorate(view):
                def wrapper():
                    return view()
                return wrapper
            return decorate

        @router.get("/front")
        @only(
            "miller"
        )
        def front(): ...

        @router.get("/back")
        @only("carter")
        def back(): ...
    """
    commit(branch.folder, guarded)
    branch.replace("mill/web/doors.py", "miller", "anyone")
    assert {(row["change"], row["name"]) for row in branch.review().rows} == {
        ("altered", "front"),
        ("altered", "GET /sacks/front"),
    }


def test_the_tests_widen_through_the_gaps_that_may_use_what_is_gone(branch):
    git(branch.folder, "checkout", "-q", "main")
    hidden = """
        --- tests/test_any.py
        def test_any(thing):
            thing.shake(2)
        --- tests/test_somewhere.py
        def test_somewhere(client, address):
            client.get(address)
    """
    commit(branch.folder, hidden)
    branch.replace(STONES, "    def shake(self, flour):\n        return flour - 1\n", "")
    branch.replace(STONES, "class Sieve:\n", "class Sieve:\n    pass\n")
    assert branch.test_files() == ["tests/test_any.py"]
    branch.replace("mill/web/api.py", '@router.get("/count")\ndef count():\n    return 1\n', "")
    assert branch.test_files() == ["tests/test_any.py", "tests/test_api.py", "tests/test_somewhere.py"]


def test_a_limit_keeps_the_edits_before_what_they_affect(branch):
    branch.replace(STONES, "0.8", "0.7")
    branch.replace(STONES, "return stone", "return [stone]")
    record = branch.review(limit=2)
    assert ([row["name"] for row in record.rows], record.total) == (["grind", "dress"], 4)


def test_a_change_that_reaches_too_far_to_list_says_so_and_still_has_all_its_test_files(branch, monkeypatch):
    monkeypatch.setattr(consequences, "MOST_SYMBOLS", 0)
    monkeypatch.setattr(consequences, "DEFAULT_DEPTH", 1)
    branch.replace(STONES, "0.8", "0.7")
    record = branch.review()
    assert (named(record, "test"), record.complete, "far_reaching" in caveats(record)) == (set(), False, True)
    assert branch.test_files() == ["tests/test_fill.py"]
