import subprocess
import sys
from pathlib import Path

import pytest

from codewitness.cypher import Limits, check
from codewitness.schema import Schema

REPAIRS = [case.splitlines() for case in (Path(__file__).parent / "repairs.cypher").read_text().split("\n\n")]

ACCEPTED = [
    "MATCH (f:Function {name: 'DETACH DELETE f; --'}) RETURN f.name AS set",
    "MATCH (f:Function) WHERE f.path ENDS WITH '\\\\users//*' RETURN f.lines * 2",
    "MATCH (call:Function)<-[:CALLS]-(create:Function) RETURN create.name AS order",
    "MATCH (r:Route)-[:HANDLES]-(f:Function) RETURN r.url",
    "MATCH (f:Function)-[:DEFINES*0..2]->(m:Module) RETURN m.name",
    "MATCH (f:Function) WITH f {.name, salary: 1} AS row RETURN row.salary",
    "MATCH (n:Function|Route) RETURN n.url, n.signature",
    "MATCH (f:Function) WHERE f.name =~ '(?i)\\\\p{L}+' RETURN f.name",
    "MATCH p = (:Function)-[:CALLS*1..3]->() UNWIND range(0, length(p) - 1) AS i RETURN nodes(p)[i].name",
    "MATCH (f:Function) RETURN f.path, count(*) AS n ORDER BY count(*) DESC, f.path",
    "MATCH (f:Function) RETURN f.name AS name LIMIT 50 UNION MATCH (c:Class) RETURN c.name AS name",
    "MATCH (a) " + "WITH {x: a, y: [a], z: a} AS a " * 50 + "RETURN a",
    "RETURN " + " OR ".join(["true"] * 2000),
]

REJECTED = {
    "write": [
        "MATCH (f) sEt f.name = 'x' RETURN f",
        "MATCH (f) RETURN f UNION CREATE (f) RETURN f",
        "MATCH (f) CALL (f) { DELETE f } RETURN 1",
        "MATCH (f) RETURN COUNT { MATCH (f) REMOVE f.name }",
        "MATCH (f) // note\rDETACH DELETE f\nRETURN 1",
        "MATCH (f) WHERE f.name = '\\\\' MERGE (g) RETURN ''",
    ],
    "forbidden_clause": ["LOAD CSV FROM 'rows.csv' AS row RETURN row", "USE other RETURN 1", "PROFILE RETURN 1"],
    "forbidden_procedure": ["CALL db.labels() YIELD label RETURN label"],
    "unknown_function": ["RETURN apoc.version()", "RETURN `util.sleep`(1)", "RETURN `apoc`.`size`([])"],
    "wrong_arguments": ["RETURN size()", "RETURN range(1, 2, 3, 4)", "MATCH (n) RETURN toString(n)"],
    "unicode_escape": ["RETURN 'a\\u0027'", "RETURN 1 // \\u000A", "RETURN '\\\\\\u0027'"],
    "multiple_statements": ["RETURN 1; RETURN 2"],
    "empty": ["", " // nothing"],
    "no_return": ["MATCH (f)", "MATCH (f) UNION MATCH (f) RETURN f", "CALL { MATCH (f) } RETURN 1"],
    "syntax": [
        "RETURN 1 This lists the functions.",
        "RETURN 'open",
        "RETURN 1 /* open",
        "RETURN [1, (2]",
        "RETURN '\ud800'",
        "RETURN " + "9" * 5000,
        "MATCH (f) RETURN f.name, count(*) GROUP BY f.name",
        "MATCH (a)-[*1..$n]->(b) RETURN b",
        "MATCH (a)-[*3..2]->(b) RETURN b",
        "MATCH (a) ((x)-[*1..5]->(y)){1,5} (b) RETURN b",
    ],
    "too_long": ["RETURN 1" + " " * 30_000, "RETURN 1" + "+1" * 2000 + " AS a, [1" + ",1" * 5000 + "] AS b"],
    "too_large": ["MATCH ()" + "-->()" * 3000 + " RETURN 1", "MATCH (a) " + "WITH a " * 200 + "RETURN a"],
    "too_deep": ["RETURN " + "(" * 500 + "1" + ")" * 500, "RETURN {}" + ".a" * 500, "RETURN " + "NOT " * 500 + "true"],
    "unbounded_path": [
        "MATCH (a)-[*]->(b) RETURN b",
        "MATCH (a)-->+(b) RETURN b",
        "MATCH (a) (()-->()){2,} (b) RETURN b",
        "MATCH (a) WHERE (a)-[*1..]-() RETURN a",
    ],
    "path_too_long": ["MATCH (a)-[*6]->(b) RETURN b"],
    "range_too_large": [
        "RETURN range(1, 10 ^ 9)",
        "WITH 100000 AS n RETURN range(1, n * n)",
        "RETURN [a IN range(1, 9999) | [b IN range(1, 9999) | b]]",
    ],
    "invalid_limit": ["RETURN 1 LIMIT -1", "RETURN 1 LIMIT 1.5", "RETURN 1 SKIP 'a'"],
    "reserved_name": ["MATCH (n) RETURN n._scope", "MATCH (n {`_scope`: 'x'}) RETURN n", "RETURN $_cw_scope"],
    "unknown_label": ["MATCH (n:Person) RETURN n", "MATCH (n:Model) RETURN n", "MATCH (n)-->(:Method) RETURN *"],
    "unknown_type": [
        "MATCH (a)-[:EXPORTS]->(b) RETURN b",
        "MATCH (a)-[:CALLS|CALLED_BY]->(b) RETURN b",
        "MATCH (a:Class)-[:HAS_METHOD]->(b) RETURN b",
    ],
    "unknown_property": [
        "MATCH (f:Function) RETURN f.line",
        "MATCH (f:Function) RETURN f.is_sync",
        "MATCH (f:Function) RETURN f.url",
        "MATCH (n) RETURN n['_scope']",
        "MATCH ()-[r:DEFINES]->() RETURN r.lines",
    ],
    "wrong_endpoints": [
        "MATCH (a:Route)-[:IMPORTS]-(b:Class) RETURN b",
        "MATCH (f:Function)-[:CALLS]->(c:Class) RETURN c",
    ],
    "list_as_text": [
        "MATCH (f:Function) WHERE f.decorators CONTAINS 'task' RETURN f",
        "MATCH (f:Function {decorator: 'task'}) RETURN f",
    ],
    "wrong_type": [
        "MATCH (f:Function) WHERE f.docstring RETURN f",
        "MATCH (f:Function) WHERE f.is_test AND NOT f.decorators RETURN f",
        "MATCH (f:Function) WHERE 'self' IN f.signature RETURN f",
        "MATCH (f:Function) WHERE f.start_line STARTS WITH '1' RETURN f",
        "MATCH (f:Function {is_test: 'no'}) RETURN f",
        "MATCH (f:Function) WHERE f.parameters > 3 RETURN f",
        "MATCH ()-[r:CALLS]->() WHERE r.lines = 12 RETURN r",
    ],
    "invalid_pattern": ["MATCH (f) WHERE f.name =~ '*test*' RETURN f", "RETURN 'a' =~ '('"],
    "undefined_variable": [
        "MATCH (f) WITH f.name AS name RETURN f",
        "MATCH (f) CALL { RETURN f.name AS name } RETURN name",
        "MATCH (f) RETURN DISTINCT f.name ORDER BY f.path",
        "MATCH (f) WHERE EXISTS { (f)-->(g) } RETURN g",
    ],
    "redeclared_variable": ["MATCH (f)-[f]->() RETURN f", "MATCH (f) UNWIND [1] AS f RETURN f"],
    "missing_alias": ["MATCH (f) WITH f.name RETURN 1"],
    "duplicate_column": ["MATCH (f) RETURN f.name, f.name"],
    "union_columns": ["RETURN 1 AS a UNION RETURN 2 AS b"],
    "misplaced_aggregate": ["MATCH (f) WHERE count(f) > 1 RETURN f", "MATCH (f) RETURN max(count(f))"],
    "implicit_grouping": ["MATCH (c)-->(m) RETURN c {.name, members: count(m)}"],
    "unsupported": ["MATCH p = SHORTEST 2 (a)-->{1,3}(b) RETURN p"],
}


def codes(verdict):
    return [error.code for error in verdict.errors]


@pytest.mark.parametrize("cypher", ACCEPTED, ids=lambda cypher: cypher[:60])
def test_a_sound_query_passes_unchanged(cypher):
    verdict = check(f"{cypher} LIMIT 5")
    assert verdict.to_dict() == {"verdict": "accept", "cypher": f"{cypher} LIMIT 5", "repairs": [], "errors": []}


@pytest.mark.parametrize(("given", "mended"), [pytest.param(*case[1:], id=case[0][3:]) for case in REPAIRS])
def test_a_repair_is_reported_and_final(given, mended):
    verdict = check(given)
    assert (verdict.verdict, verdict.cypher) == ("repair", mended)
    assert (check(mended).verdict, check(mended).cypher) == ("accept", mended)


@pytest.mark.parametrize(
    ("code", "cypher"),
    [pytest.param(code, text, id=f"{code}-{n}") for code, texts in REJECTED.items() for n, text in enumerate(texts)],
)
def test_a_rejection_names_its_cause(code, cypher):
    verdict = check(cypher)
    assert (verdict.verdict, verdict.cypher, codes(verdict)[0]) == ("reject", None, code)


def test_every_error_is_reported_with_its_place_and_a_hint():
    verdict = check("MATCH (f:Function)\r\nRETURN f.file, g")
    assert [str(error) for error in verdict.errors] == [
        "Function has no property `file`. Did you mean `path`? (line 2, column 10)",
        "The variable `g` is not defined here. The variables here are: f. (line 2, column 16)",
    ]


def test_lowered_bounds_are_caveats_and_follow_the_limits():
    verdict = check("MATCH (a)-[*..4]->(b) RETURN b LIMIT 9", limits=Limits(max_depth=2, max_rows=3))
    assert verdict.cypher == "MATCH (a)-[*1..2]->(b) RETURN b LIMIT 3"
    assert [caveat.code for caveat in verdict.caveats] == ["depth_lowered", "limit_lowered"]


@pytest.mark.parametrize(
    ("cypher", "code"),
    [
        ("MATCH (c:Class {kind: 'protocol'}) RETURN c", "unknown_kind"),
        ("MATCH (f:Function)-[:CALLS*1..3]->(r:Route) RETURN r", "impossible_path"),
        ("RETURN rand()", "not_repeatable"),
    ],
)
def test_a_doubtful_query_passes_with_a_caveat(cypher, code):
    assert [caveat.code for caveat in check(cypher).caveats] == [code]


def test_parameters_are_judged_once_they_are_given():
    cypher = "UNWIND range(1, $to) AS n RETURN n LIMIT $most"
    assert check(cypher).verdict == "accept"
    assert check(cypher, parameters={"to": 9, "most": 5}).cypher == cypher
    assert check(cypher, parameters={"to": 9, "most": 500}).cypher.endswith("LIMIT 100")
    assert codes(check(cypher, parameters={"most": 5})) == ["missing_parameter"]
    assert codes(check(cypher, parameters={"to": 9, "most": True})) == ["invalid_limit"]
    assert codes(check(cypher, parameters={"to": 10**400, "most": 5})) == ["range_too_large"]
    assert codes(check("RETURN 1", parameters={"_cw_scope": "other"})) == ["reserved_name"]


@pytest.mark.parametrize(
    "cypher",
    [
        "UNWIND [1] AS n RETURN n",
        "RETURN 1 AS n UNION RETURN 2 AS n",
        "CALL { RETURN 1 AS n } RETURN n",
        "RETURN 1 SKIP 1",
    ],
)
def test_strict_mode_narrows_the_clauses(cypher):
    assert not check(cypher).errors
    assert codes(check(cypher, limits=Limits(strict=True))) == ["strict"]


def test_strict_mode_keeps_the_basic_clauses():
    cypher = "MATCH (a) OPTIONAL MATCH (a)-->(b) WITH b WHERE b.name = 'x' RETURN b ORDER BY b.id LIMIT 1"
    assert check(cypher, limits=Limits(strict=True)).verdict == "accept"


def test_procedures_pass_by_prefix():
    cypher = "CALL db.labels() YIELD label AS name WHERE name <> 'x' RETURN name LIMIT 5"
    assert check(cypher, limits=Limits(allowed_procedures=("db.",))).cypher == cypher
    assert codes(check(cypher, limits=Limits(allowed_procedures=("dbms.", "")))) == ["forbidden_procedure"]


def test_another_schema_is_followed_and_a_tie_between_names_is_not_broken():
    schema = Schema.from_triples([("Cart", "HOLDS", "Card"), ("Person", "OWNS", "Cart")])
    mended = check("MATCH (c:Cart)-[:owns]->(p:Persn) RETURN p.age LIMIT 1", schema=schema)
    assert mended.cypher == "MATCH (c:Cart)<-[:OWNS]-(p:Person) RETURN p.age LIMIT 1"
    assert codes(check("MATCH (c:Carx) RETURN c", schema=schema)) == ["unknown_label"]
    assert codes(check("MATCH (m:Method) RETURN m", schema=schema)) == ["unknown_label"]


def test_the_gate_imports_no_store_or_heavy_library():
    script = "import sys, codewitness.cypher; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "codewitness.cypher.gate" in modules
    assert not {"codewitness.stores", "sqlalchemy", "rapidfuzz", "neo4j", "arcadedb"} & set(modules)
