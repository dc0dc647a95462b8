"""The whole service, as a team uses it, on both stacks."""

import json
import os
import shutil
import subprocess

import pytest
from sqlalchemy import text

from codewitness.records import audit
from tests.api.test_webhooks import delivery, push
from tests.service.harness import COMMAND
from tests.support import SHOP, commit, eventually, git

LIBRARY = "--- lib.py\ndef target(): ...\n"


def calling(*names):
    return "--- app.py\nfrom lib import target\n" + "".join(f"def {name}(): target()\n" for name in names)


def callers(record):
    return sorted(row["name"] for row in record["rows"])


class Repository:
    """A git repository that the service follows."""

    def __init__(self, service, name):
        self.service, self.name, self.folder = service, name, service.folder / name
        self.first = commit(self.folder, LIBRARY + calling("first"))
        self.secret = service.add_project(name, self.folder.as_uri())["webhook_secret"]

    def announce(self):
        response = self.service.post(f"/api/webhooks/{self.name}", **delivery("github", self.secret, push()))
        assert response.status_code == 202
        return response.json()["job"]["id"]

    def wait_for(self, head):
        eventually(lambda: self.service.get(f"/api/projects/{self.name}").json()["commit"] == head)

    def ask(self):
        return self.service.query(question="who calls target?", projects=[self.name])


@pytest.fixture(scope="module")
def shop_project(service):
    shutil.copytree(SHOP, service.folder / "shop")
    service.add_project("shop", service.folder / "shop")


def test_it_becomes_ready(service):
    eventually(lambda: service.get("/readyz", key="").status_code == 200)
    assert service.get("/healthz", key="").headers["Server"] == "codewitness"


def test_a_worker_answers_questions_analyses_cypher_and_searches(service, shop_project):
    asked = service.query(question="who calls validate_token?", projects=["shop"])
    assert callers(asked) == ["checkout", "sign_in"]
    analysed = service.get("/api/analysis/callers?project=shop&symbol=validate_token")
    assert (analysed.status_code, analysed.json()["rows"]) == (200, asked["rows"])
    pasted = service.query(cypher=asked["cypher"], parameters=asked["parameters"], projects=["shop"])
    assert callers(pasted) == callers(asked)
    assert service.query(search="session token secret", projects=["shop"])["rows"][0]["name"] == "validate_token"
    service.server.wait_for(rf"\[{asked['id']}\] question answered")


def test_a_burst_of_pushes_ends_on_the_newest_commit(service):
    repository = Repository(service, "burst")
    heads, seen = {repository.first: ["first"]}, []
    for number in range(6):
        head = commit(repository.folder, calling(f"caller_{number}"))
        heads[head] = [f"caller_{number}"]
        last_job = [repository.announce() for _ in range(3)][-1]
        seen.append(repository.ask())
    assert service.ended(f"/api/jobs/{last_job}")["status"] == "succeeded"
    assert service.get("/api/projects/burst").json()["commit"] == head
    assert [callers(record) for record in seen] == [heads[record["snapshots"][0]["commit"]] for record in seen]


def test_each_push_records_what_it_changed(service):
    repository = Repository(service, "impact")
    commit(repository.folder, calling("first", "second"))
    repository.announce()
    (event,) = eventually(lambda: service.events(kind="impact", project="impact"))
    record = service.get(f"/api/query/{event['id']}").json()
    assert ("second", "added") in {(row["name"], row["change"]) for row in record["rows"]}


def test_a_record_replays_at_its_commit_after_a_force_push(service):
    repository = Repository(service, "forced")
    record = repository.ask()
    for name in ("rewritten", "again"):
        git(repository.folder, "checkout", "-q", "--orphan", name)
        head = commit(repository.folder, calling(name))
        git(repository.folder, "branch", "-M", "main")
        repository.announce()
        repository.wait_for(head)

    replayed = service.ended(service.post(f"/api/query/{record['id']}/replay").headers["Location"])
    assert (replayed["reproduced"], replayed["rows"]) == (True, record["rows"])
    assert replayed["snapshots"] == [{"project": "forced", "commit": repository.first}]
    today = service.ended(service.post(f"/api/query/{record['id']}/replay?latest=true").headers["Location"])
    assert (today["reproduced"], today["snapshots"][0]["commit"]) == (False, head)
    assert [[row["name"] for row in today["difference"][side]] for side in ("added", "removed")] == [
        ["again"],
        ["first"],
    ]


def test_a_schedule_set_while_running_reindexes(service):
    repository = Repository(service, "scheduled")
    head = commit(repository.folder, calling("nightly"))
    assert (
        service.patch("/api/projects/scheduled", {"schedule": "0 3 1 1 *"}).json()["next_run_at"].endswith(":00.000Z")
    )
    with service.db.write() as connection:
        connection.execute(text("UPDATE projects SET next_run_at = 1 WHERE name = 'scheduled'"))
    repository.wait_for(head)
    eventually(lambda: service.events(kind="index", project="scheduled", caller="scheduler"))
    assert "-01-01T03:00" in service.get("/api/projects/scheduled").json()["next_run_at"]


def test_a_runaway_query_is_stopped_while_others_are_answered(service, shop_project):
    nodes = ", ".join(f"(n{number})" for number in range(9))
    total = " + ".join(f"size(n{number}.name)" for number in range(9))
    runaway = service.post("/api/query", {"cypher": f"MATCH {nodes} RETURN max({total})", "projects": ["shop"]})
    assert callers(service.query(question="who calls sign_in?", projects=["shop"])) == []
    stopped = service.ended(runaway.headers["Location"])
    assert (stopped["status"], stopped["error"]["code"]) == ("failed", "query_timeout")
    assert callers(service.query(question="who calls checkout?", projects=["shop"])) == ["test_checkout"]


def test_the_command_line_shares_the_data_or_asks_over_http(service, shop_project):
    def ask(environment):
        command = [*COMMAND, "ask", "who calls validate_token?", "--project", "shop", "--json"]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=False)
        return done.returncode, json.loads(done.stdout)

    _, local = ask(service.settings.as_environment())
    assert service.get(f"/api/query/{local['id']}").json() == local
    remote = {"CODEWITNESS_SERVER_URL": service.url, "CODEWITNESS_HOME": str(service.folder / "unused")}
    status, record = ask(remote | {"CODEWITNESS_API_KEY": service.new_key("member")})
    assert (status, record["rows"], record["caller"][:4]) == (0, local["rows"], "key:")
    status, refusal = ask(remote | {"CODEWITNESS_API_KEY": "wrong"})
    assert (status, refusal["error"]["code"]) == (1, "unauthorized")
    assert not (service.folder / "unused").exists()


def test_a_deleted_project_leaves_its_records_and_a_whole_chain(service):
    record = Repository(service, "deleted").ask()
    assert service.ended(service.delete("/api/projects/deleted").headers["Location"])["status"] == "succeeded"
    assert service.post("/api/query", {"question": "who calls target?", "projects": ["deleted"]}).status_code == 404
    assert service.get(f"/api/query/{record['id']}").json() == record
    assert audit.verify(service.db).intact
    assert "Traceback" not in service.server.output
