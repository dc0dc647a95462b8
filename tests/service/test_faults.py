"""Processes and servers die under the service. Every accepted job must still end once, with nobody's help."""

import time
from contextlib import contextmanager

import pytest
import yaml

from codewitness.jobs.broker import Broker
from codewitness.records import audit, jobs
from codewitness.records.database import Database
from tests.llm.server import ModelServer, stalls, writes
from tests.servers import private_servers
from tests.service.conftest import STACKS, stack_settings
from tests.service.harness import Api, Process, Served
from tests.support import ROOT, commit, eventually, server_url

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

NEEDS_A_MODEL = "Which functions have an odd number of lines?"
COUNT = "MATCH (f:Function) RETURN count(f) AS functions"
# Leases are short so that recovery is quick. A server that has just started is slow over its first query.
PATIENT = {"lease_seconds": 8, "query_timeout": 120, "llm_sees_rows": False}


def modules(count, calls):
    """So many files of one function each. More calls make indexing take longer."""
    return "".join(f"--- m{number}.py\ndef f():\n" + f"    f({number})\n" * calls for number in range(count))


def assert_ended_once(api, job_ids):
    endings = [api.ended(f"/api/jobs/{job_id}") for job_id in job_ids]
    assert [(each["status"], each["error"]) for each in endings] == [("succeeded", None)] * len(job_ids)
    logged = [event["id"] for event in api.events()]
    assert [logged.count(job_id) for job_id in job_ids] == [1] * len(job_ids)
    assert audit.verify(api.db).intact


def submit(api, **body):
    accepted = api.post("/api/query", body or {"cypher": COUNT})
    assert accepted.status_code == 202, accepted.text
    return accepted.json()["id"]


class Deployment(Api):
    """The commands of docker-compose.yml, each as a process. On servers, no two share a data folder."""

    def __init__(self, settings, folder):
        services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
        ours = {name: service["command"][1:] for name, service in services.items() if "build" in service}
        local = {"0.0.0.0": "127.0.0.1", "8000": "0", "/tmp/alive": str(folder / "alive")}
        self.commands = {name: [local.get(part, part) for part in command] for name, command in ours.items()}
        self.settings, self.folder, self.running, self.starts = settings, folder, {}, 0
        assert self.start(self.named("migrate")).process.wait() == 0
        api = self.named("api")
        for name in self.commands.keys() - self.running.keys():
            self.start(name)
        super().__init__(self.running[api].wait_for(r"Listening on (\S+)\n")[1], Database(settings))

    def named(self, word):
        return next(name for name, command in self.commands.items() if word in command)

    def start(self, name):
        self.starts += 1
        settings = self.settings
        if settings.database_url:
            settings = settings.replace(home=self.folder / f"home-{self.starts}", secret_key="shared by all")
        self.running[name] = Process(settings, self.folder / f"{name}-{self.starts}.log", *self.commands[name])
        return self.running[name]

    def kill_and_restart(self, queue):
        self.running[self.named(queue)].kill()
        self.start(self.named(queue))

    def down(self):
        return self.get("/readyz", key="").json()["down"]


@contextmanager
def stoppable_servers(stack):
    if stack == "embedded":
        yield None
        return
    server_url("GRAPH")
    with private_servers() as servers:
        servers.run("start")
        yield servers


@contextmanager
def deploy(stack, folder):
    with (
        ModelServer() as model,
        stoppable_servers(stack) as servers,
        stack_settings(stack, folder, servers and servers.url, **PATIENT) as settings,
    ):
        deployment = Deployment(model.configure(settings), folder)
        deployment.model, deployment.servers, deployment.repository = model, servers, folder / "repository"
        try:
            commit(deployment.repository, modules(1, 2))
            deployment.add_project("project", deployment.repository.as_uri())
            yield deployment
        finally:
            for process in deployment.running.values():
                process.kill()
            deployment.db.close()


@pytest.fixture(scope="module", params=STACKS)
def deployment(request, tmp_path_factory):
    with deploy(request.param, tmp_path_factory.mktemp("faults")) as deployment:
        yield deployment


def test_the_compose_commands_make_a_ready_service(deployment):
    eventually(lambda: not deployment.down() and (deployment.folder / "alive").exists())


def test_a_task_delivered_many_times_runs_once(deployment):
    deployment.model.script(writes(COUNT))
    asked = len(deployment.model.requests)
    job = jobs.find(deployment.db, submit(deployment, question=NEEDS_A_MODEL))
    broker = Broker(deployment.settings, deployment.db.installation)
    for _ in range(5):
        broker.enqueue(job)
    assert_ended_once(deployment, [job.id])
    broker.enqueue(job)
    assert_ended_once(deployment, [submit(deployment), job.id])
    assert len(deployment.model.requests) == asked + 1


def test_a_worker_killed_in_mid_question(deployment):
    deployment.model.script(stalls(), writes(COUNT))
    job_id = submit(deployment, question=NEEDS_A_MODEL)
    eventually(lambda: len(deployment.model.replies) == 1)
    deployment.kill_and_restart("questions")
    assert_ended_once(deployment, [job_id])
    assert deployment.get(f"/api/query/{job_id}").json()["outcome"] == "answered"


def test_a_job_that_always_kills_its_worker_fails_and_blocks_nothing(deployment):
    job_id = None
    for _ in range(deployment.settings.max_attempts):
        deployment.model.script(stalls())
        job_id = job_id or submit(deployment, question=NEEDS_A_MODEL)
        eventually(lambda: not deployment.model.replies)
        deployment.kill_and_restart("questions")
    assert deployment.ended(f"/api/query/{job_id}")["error"]["code"] == "worker_died"
    assert [event["outcome"] for event in deployment.events() if event["id"] == job_id] == ["failed"]
    assert_ended_once(deployment, [submit(deployment)])


def test_a_worker_killed_in_mid_index(deployment):
    before = deployment.query(cypher=COUNT)
    head = commit(deployment.repository, modules(100, 1500))
    job_id = deployment.post("/api/projects/project/index").json()["id"]
    eventually(lambda: (jobs.find(deployment.db, job_id).progress or {}).get("stage") in ("parse", "resolve", "write"))
    deployment.kill_and_restart("indexing")
    counts = {before["snapshots"][0]["commit"]: before["rows"], head: [{"functions": 100}]}

    def answer_is_from_the_new_commit():
        record = deployment.query(cypher=COUNT)
        assert record["rows"] == counts[record["snapshots"][0]["commit"]]
        time.sleep(0.5)
        return record["snapshots"][0]["commit"] == head

    eventually(answer_is_from_the_new_commit, 300)
    assert_ended_once(deployment, [job_id])
    assert jobs.find(deployment.db, job_id).attempts == 2


def test_index_workers_share_out_projects_with_no_common_disk(deployment):
    if not deployment.servers:
        pytest.skip("on the embedded stack, workers share a data folder")
    name = deployment.named("indexing")
    workers = [deployment.running[name], deployment.start(name)]
    repositories = {f"team{number}": deployment.folder / f"team{number}" for number in range(4)}

    def assert_indexed(job_ids, functions):
        assert_ended_once(deployment, job_ids)
        counts = [deployment.query(cypher=COUNT, projects=[project])["rows"] for project in repositories]
        assert counts == [[{"functions": functions}]] * len(repositories)

    try:
        workers[1].wait_for("ready")
        for repository in repositories.values():
            commit(repository, modules(20, 500))
        sources = [{"name": project, "source": path.as_uri()} for project, path in repositories.items()]
        first = [deployment.post("/api/projects", source).json()["job"]["id"] for source in sources]
        assert_indexed(first, 20)
        assert all(any(job_id in worker.output for job_id in first) for worker in workers)
    finally:
        workers[0].kill()
    # The worker that is left also updates the projects that the other indexed.
    for repository in repositories.values():
        commit(repository, modules(21, 500))
    assert_indexed([deployment.post(f"/api/projects/{project}/index").json()["id"] for project in repositories], 21)
    for project in repositories:
        deployment.ended(f"/api/jobs/{deployment.delete(f'/api/projects/{project}').json()['id']}")


@pytest.fixture
def servers(deployment):
    return deployment.servers or pytest.skip("the embedded stack has no server to stop")


def test_redis_comes_back_empty(deployment, servers):
    worker = deployment.named("questions")
    deployment.running[worker].kill()
    lost = submit(deployment)
    servers.run("stop", "redis")
    never_sent = submit(deployment)
    assert "broker" in deployment.down()
    deployment.start(worker)
    servers.run("start", "redis")
    assert_ended_once(deployment, [lost, never_sent, deployment.post("/api/projects/project/index").json()["id"]])


def test_neo4j_stops_and_starts(deployment, servers):
    servers.run("stop", "neo4j")
    head = commit(deployment.repository, "--- while_down.py\nX = 1\n")
    accepted = [submit(deployment), deployment.post("/api/projects/project/index").json()["id"]]
    eventually(lambda: "graph" in deployment.down())
    servers.run("start", "neo4j")
    assert_ended_once(deployment, accepted)
    assert deployment.get("/api/projects/project").json()["commit"] == head
    eventually(lambda: not deployment.down())


def test_postgres_stops_under_a_running_question(deployment, servers):
    def reply_once_postgres_is_down(_request):
        servers.run("stop", "postgres")
        return writes(COUNT)

    deployment.model.script(reply_once_postgres_is_down, writes(COUNT))
    job_id = submit(deployment, question=NEEDS_A_MODEL)
    eventually(lambda: "database" in deployment.down())
    assert deployment.post("/api/query", {"cypher": COUNT}).status_code == 503
    deployment.running[deployment.named("questions")].wait_for(f"{job_id} will be sent again")
    servers.run("start", "postgres")
    assert_ended_once(deployment, [job_id, submit(deployment)])
    eventually(lambda: not deployment.down())


def test_serve_is_killed_with_work_under_way_and_started_again(tmp_path):
    commit(tmp_path / "repository", modules(1, 2))
    with ModelServer() as model, stack_settings("embedded", tmp_path, **PATIENT) as settings:
        settings = model.configure(settings)
        with Served(settings, tmp_path / "first.log") as first:
            first.add_project("project", (tmp_path / "repository").as_uri())
            model.script(stalls(), writes(COUNT))
            accepted = [submit(first, question=NEEDS_A_MODEL)]
            eventually(lambda: model.requests)
            head = commit(tmp_path / "repository", modules(40, 400))
            accepted += [first.post("/api/projects/project/index").json()["id"], submit(first), submit(first)]
            first.server.kill()
        with Served(settings, tmp_path / "second.log", first.admin_key) as second:
            assert_ended_once(second, accepted)
            assert second.get("/api/projects/project").json()["commit"] == head
            assert "cw_" not in second.server.output
