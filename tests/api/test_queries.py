import pytest

from codewitness import Settings
from tests.api.conftest import idle_api
from tests.support import SHOP, write_tree

NAMES = "MATCH (f:Function) RETURN f.name AS name"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """Two projects with identical names in them. Only `hidden` has the word `classified`."""
    folder = tmp_path_factory.mktemp("api")
    with idle_api(Settings.load(home=folder / "home")) as api:
        api.witness.index(SHOP, project="shop")
        secret = "--- shop/auth.py\ndef validate_token(): ...\ndef classified(): validate_token()\n"
        api.witness.index(write_tree(folder / "hidden", secret), project="hidden")
        yield api


def ask(question="who calls validate_token?"):
    return {"question": question, "projects": ["shop"]}


def test_a_question_is_stored_then_answered_by_whoever_runs_it(api):
    accepted = api.post("/api/query", ask())
    assert (accepted.status_code, accepted.json()["status"], accepted.json()["rows"]) == (202, "queued", [])
    assert accepted.headers["Location"] == f"/api/query/{accepted.json()['id']}"
    api.work()
    record = api.get(accepted.headers["Location"]).json()
    assert (record["status"], record["outcome"], record["route"]) == ("succeeded", "answered", "analysis")
    assert {row["name"] for row in record["rows"]} == {"sign_in", "checkout"}
    assert ("shop/checkout.py", 10) in {(item["path"], item["start_line"]) for item in record["evidence"]}
    assert record["snapshots"] == [{"project": "shop", "commit": api.get("/api/projects/shop").json()["commit"]}]
    event = api.events()[0]
    assert (event["id"], event["caller"]) == (record["id"], record["caller"])
    assert api.get(f"/api/audit/{event['seq']}").json()["payload"]["record"] == record


def test_a_question_and_its_analysis_give_the_same_rows(api):
    asked = api.answer(ask())
    pending = api.get("/api/analysis/callers?project=shop&symbol=validate_token", headers={"Prefer": "wait=0"})
    api.work()
    assert api.get(pending.headers["Location"]).json()["rows"] == asked["rows"]
    assert "callers" in [item["name"] for item in api.get("/api/analysis").json()["items"]]


def test_an_idempotency_key_returns_the_first_job_to_its_own_caller_only(api):
    headers = {"Idempotency-Key": "once"}
    first = api.post("/api/query", ask(), headers=headers).json()
    assert api.post("/api/query", ask(), headers=headers).json()["id"] == first["id"]
    api.work()
    again = api.post("/api/query", ask(), headers=headers)
    assert (again.status_code, again.json()["id"]) == (200, first["id"])
    assert api.post("/api/query", ask("who calls checkout?"), headers=headers).status_code == 422
    assert api.post("/api/query", ask(), headers=headers, key=api.new_key("member")).json()["id"] != first["id"]


def test_a_cancelled_question_is_never_run_and_is_logged_once(api):
    location = api.post("/api/query", ask()).headers["Location"]
    assert api.delete(location).json()["status"] == "cancelled"
    api.work()
    record = api.get(location).json()
    assert (record["status"], record["rows"], record["question"]) == ("cancelled", [], ask()["question"])
    assert [event["outcome"] for event in api.events() if event["id"] == record["id"]] == ["cancelled"]
    assert api.delete(location).status_code == 409


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b"{'question': 1}", 400, "not JSON"),
        (b'{"question": "\xff"}', 400, "UTF-8"),
        (b'{"cypher": "RETURN $a", "parameters": {"a": ' + b"[" * 20_000, 400, "not JSON"),
        (b"[]", 422, "object"),
        (b"{}", 422, "exactly one"),
        (b'{"question": "a", "cypher": "b"}', 422, "exactly one"),
        (b'{"question": 7}', 422, "question"),
        (b'{"question": "a", "project": "shop"}', 422, "unknown field `project`"),
        (b'{"question": "  "}', 422, "empty"),
        (b'{"question": "' + b"a" * 2001 + b'"}', 422, "limit is 2,000"),
        (b'{"question": "' + b"a" * 200_000 + b'"}', 413, "100,000 bytes"),
        (b'{"question": "who calls a?"}', 422, "hidden, shop"),
        (b'{"question": "who calls a?", "projects": ["no\\u0000ne"]}', 404, "no project named"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_a_problem_that_names_the_cause(api, body, status, cause):
    response = api.post("/api/query", data=body)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert cause in response.json()["detail"]


def test_refused_and_rejected_requests_are_logged_too(api):
    api.post("/api/query", {"question": "who calls a?", "projects": ["none"]})
    assert api.answer({"cypher": "MATCH (n) DELETE n", "projects": ["shop"]})["outcome"] == "rejected"
    logged = [(event["summary"], event["outcome"]) for event in api.events()[:2]]
    assert logged == [("MATCH (n) DELETE n", "rejected"), ("who calls a?", "refused")]


def test_every_route_but_the_open_ones_needs_a_live_key(api):
    created = api.post("/api/keys", {"role": "admin"}).json()
    assert api.get("/api/projects", key=created["key"]).status_code == 200
    assert api.delete(f"/api/keys/{created['id']}").status_code == 204
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        if path not in ("/healthz", "/readyz", "/openapi.json", "/api/webhooks/{name}"):
            concrete = path.format(id="1", name="shop", seq=1)
            for method in operations:
                for key in ("", "wrong", "é", created["key"]):
                    assert api.request(method, concrete, key=key).status_code == 401, (method, path)


def test_roles(api):
    member, other, auditor = api.new_key("member"), api.new_key("member"), api.new_key("auditor")
    record = api.answer(ask(), member)
    location = f"/api/query/{record['id']}"
    assert [api.get(location, key=key).status_code for key in (member, other, auditor)] == [200, 404, 200]
    assert [event["id"] for event in api.get("/api/audit", key=member).json()["items"]] == [record["id"]]
    assert api.post("/api/query", ask(), key=auditor).status_code == 403
    assert api.post(f"{location}/replay", key=auditor).status_code == 202
    for key in (member, auditor):
        attempts = [
            api.post("/api/projects", {"name": "x", "source": "/x"}, key=key),
            api.patch("/api/projects/shop", {"schedule": None}, key=key),
            api.post("/api/projects/shop/index", key=key),
            api.delete("/api/projects/shop", key=key),
            api.post("/api/keys", {"role": "admin"}, key=key),
            api.post("/api/audit/1/erase", {"reason": "x"}, key=key),
        ]
        assert {response.status_code for response in attempts} == {403}


def test_a_limited_key_learns_nothing_of_another_project(api):
    key = api.new_key("admin", ["shop"])
    theirs = api.answer({"cypher": NAMES, "projects": ["hidden", "shop"]})
    assert {"name": "classified"} in theirs["rows"]
    their_job = api.events(kind="index", project="hidden")[0]
    queries = [
        "MATCH (n) WHERE n.name STARTS WITH 'c' RETURN n",
        "CALL { MATCH (p:Project) RETURN p } RETURN p",
        f"{NAMES} UNION MATCH (n) WHERE n.project <> 'shop' RETURN n.name AS name",
        "MATCH p = ()-[:CALLS*1..2]->() RETURN p",
    ]
    bodies = [{"question": "who calls validate_token?"}, {"question": "who calls clasified?"}, {"search": "class"}]
    seen = [api.answer(body, key) for body in bodies + [{"cypher": query} for query in queries]]
    assert {record["status"] for record in seen} == {"succeeded"}
    paths = ["/api/projects", "/api/projects/none", "/api/audit", "/api/audit/export", "/api/keys", "/metrics"]
    shown = str(seen) + "".join(api.get(path, key=key).text for path in paths)
    assert "classified" not in shown and "hidden" not in shown
    for path in (f"/api/query/{theirs['id']}", f"/api/jobs/{their_job['id']}", f"/api/audit/{their_job['seq']}"):
        assert api.get(path, key=key).status_code == 404
    assert api.post(f"/api/query/{theirs['id']}/replay", key=key).status_code == 404
    real, absent = (api.get(f"/api/projects/{name}", key=key).text for name in ("hidden", "absent"))
    assert real.replace("hidden", "absent") == absent
    assert api.post("/api/keys", {"role": "member"}, key=key).status_code == 403


def test_an_erased_record_says_so_and_cannot_be_replayed(api):
    record = api.answer(ask("who calls swordfish?"))
    assert api.post(f"/api/audit/{api.events()[0]['seq']}/erase", {"reason": "A secret."}).json()["summary"] is None
    erased = api.get(f"/api/query/{record['id']}")
    assert "swordfish" not in erased.text
    assert erased.json()["caveats"][0]["code"] == "erased"
    assert api.post(f"/api/query/{record['id']}/replay").status_code == 409


def test_metrics_count_routes_verdicts_and_waiting_jobs(api):
    api.answer({"cypher": NAMES, "projects": ["shop"]})
    api.post("/api/query", ask())
    text = api.get("/metrics").text
    assert 'codewitness_queue_depth{queue="questions"} 1.0' in text
    assert 'codewitness_index_lag_seconds{project="shop"} 0.0' in text
    for name in ('gate_verdicts_total{verdict="repair"}', 'stage_seconds_count{stage="query"}', "jobs_total{"):
        assert f"codewitness_{name}" in text


def test_readiness_names_what_is_missing(api):
    response = api.get("/readyz", key="")
    assert response.status_code == 503
    assert {"worker:questions", "scheduler"} <= set(response.json()["down"])
    assert response.json()["components"]["database"] == "ok"


@pytest.mark.parametrize(("limit", "cause"), [("rate_limit", "in a minute"), ("max_queue_depth", "waiting")])
def test_a_limit_refuses_at_once(settings, limit, cause):
    with idle_api(settings.replace(**{limit: 2})) as api:
        api.witness.index(SHOP, project="shop")
        responses = [api.post("/api/query", ask()) for _ in range(3)]
    assert [response.status_code for response in responses] == [202, 202, 429]
    assert cause in responses[2].json()["detail"] and responses[2].headers["Retry-After"]
