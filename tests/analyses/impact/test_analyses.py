import pytest

from codewitness import Codewitness, InvalidInput, NotFound, analyses


def names(record):
    assert record.outcome == "answered", record.answer
    return [row["name"] for row in record.rows]


def codes(record):
    return [caveat.code for caveat in record.caveats]


def test_a_blast_radius_goes_through_overrides_and_http_with_the_way_to_each_hit(library):
    record = library.analyse("blast_radius", symbol="unlock")
    found = {row["name"]: row for row in record.rows}
    assert [found[name]["depth"] for name in ("fetch", "lend", "borrow", "POST /loans", "test_borrow")] == [
        1,
        2,
        3,
        4,
        5,
    ]
    assert found["lend"]["via"] == "lend calls Shelf.fetch and so may run Archive.fetch, which calls unlock"
    assert not {"Annex.fetch", "Shelf.fetch"} & {row["qualified_name"].partition("shelves.")[2] for row in record.rows}
    assert ("library/loans.py", 4) in {(each.path, each.start_line) for each in record.evidence}


def test_a_depth_that_cuts_says_so(library):
    record = library.analyse("blast_radius", symbol="unlock", depth=1)
    assert (names(record), "depth_limit" in codes(record)) == (["fetch", "helper", "setUp"], True)


def test_a_change_to_a_base_method_affects_its_overrides(library):
    rows = library.analyse("blast_radius", symbol="Shelf.fetch", depth=1).rows
    assert "Archive.fetch overrides Shelf.fetch" in [row["via"] for row in rows]


@pytest.mark.parametrize(
    ("start", "end", "path"),
    [
        ("test_borrow", "unlock", ["test_borrow", "POST /loans", "borrow", "lend", "fetch", "unlock"]),
        ("unlock", "lend", []),
        ("countdown", "countdown", ["countdown", "countdown"]),
        ("lend", "lend", []),
    ],
)
def test_call_paths(library, start, end, path):
    assert names(library.analyse("call_path", symbol=start, target=end)) == path


@pytest.mark.parametrize(
    ("symbol", "tests"),
    [("unlock", {"test_unlock", "test_locked", "test_borrow"}), ("squeak", {"test_trolley"}), ("renew", set())],
)
def test_tests_are_found_through_helpers_set_up_routes_fixtures_and_special_methods(library, symbol, tests):
    assert set(names(library.analyse("tests", symbol=symbol))) == tests


def test_a_row_limit_drops_no_test_file(library):
    with Codewitness(library.settings, max_result_rows=2) as witness:
        record = witness.analyse("tests", symbol="unlock")
    assert ({row["path"] for row in record.rows}, record.truncated) == (
        {"tests/test_shelves.py", "tests/test_web.py"},
        True,
    )


def test_dead_code_spares_whatever_might_be_used(library):
    record = library.analyse("dead_code")
    assert names(record) == ["_forgotten", "_only_for_the_forgotten", "_Trunk", "_never_called"]
    assert "exports_spared" in codes(record)
    assert set(names(library.analyse("dead_code", public=True))) - set(names(record)) == {
        "Archive",
        "Annex",
        "countdown",
        "renew",
    }


def test_import_cycles(library):
    record = library.analyse("import_cycles")
    assert [row["via"] for row in record.rows] == [
        "library/loans.py -> library/shelves.py -> library/loans.py",
        "library/shelves.py -> library/loans.py -> library/shelves.py",
    ]
    assert "library/shelves.py:2" in record.answer


def test_routes_variables_and_dependencies(library):
    assert [(row["method"], row["url"], row["name"]) for row in library.analyse("routes").rows] == [
        ("POST", "/loans", "borrow")
    ]
    assert [(row["variable"], row["name"]) for row in library.analyse("env_vars").rows] == [("ARCHIVE_KEY", "unlock")]
    assert "library/web.py:1" in library.analyse("dependency_users", symbol="Flask").answer
    assert "nothing imports it" in library.analyse("dependency_users", symbol="left_pad").answer
    misspelt = library.analyse("dependency_users", symbol="flaks")
    assert (misspelt.outcome, misspelt.candidates[0]["name"].lower()) == ("not_found", "flask")


def test_an_overview(library):
    record = library.analyse("overview")
    assert names(record)[0] == "shelves"
    assert "8 files of python" in record.answer and "1 route" in record.answer


def test_source_is_read_from_the_snapshot(library):
    assert library.analyse("source", symbol="lend").answer == (
        "library/loans.py:3-4\ndef lend(shelf: Shelf):\n    return shelf.fetch()"
    )
    assert library.analyse("read_file", path="./library/web.py", end_line=1).answer.endswith(
        "\nfrom flask import Flask"
    )
    with pytest.raises(NotFound):
        library.analyse("read_file", path="../home/secret.key")
    with pytest.raises(InvalidInput, match="no such lines"):
        library.analyse("read_file", path="library/web.py", start_line=99)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("blast_radius", {"symbol": "unlock", "depth": 4}),
        ("call_path", {"symbol": "borrow", "target": "unlock"}),
        ("tests", {"symbol": "unlock"}),
        ("dependency_users", {"symbol": "flask"}),
        ("source", {"symbol": "lend"}),
        *((name, {}) for name in ("dead_code", "import_cycles", "overview", "routes", "env_vars")),
    ],
)
def test_the_question_the_analysis_its_cypher_and_its_replay_give_the_same_rows(library, name, arguments):
    record = library.analyse(name, **arguments)
    assert record.rows and record.evidence
    question = next(each for each in analyses.catalog() if each.name == name).question(**arguments)
    assert library.ask(question).rows == record.rows
    assert library.cypher(record.cypher, parameters=record.parameters).rows == record.rows
    assert library.replay(record.id).reproduced
