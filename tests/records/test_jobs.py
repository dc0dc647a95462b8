import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from codewitness.answer import Notice
from codewitness.errors import Conflict, LeaseLost
from codewitness.graph.model import GraphRef
from codewitness.jobs.submit import Submitter
from codewitness.records import audit_log, jobs, projects, snapshots, views
from codewitness.records.callers import Caller
from codewitness.records.projects import Credential
from codewitness.records.waiting import Waiting

ADMIN = Caller("admin")


@pytest.fixture
def submitter(db):
    projects.create(db, ADMIN, "shop", "/shop")
    return Submitter(db, ADMIN)


def expire_leases(db):
    with db.write() as connection:
        connection.execute(text("UPDATE jobs SET lease_until = 0"))


def publish(db, job, commit):
    fields = {"indexer": "1", "summary": {}, "manifest": {}, "attached": {}}
    snapshots.publish(db, GraphRef("shop", commit), fence=job.fence, commit=commit, **fields)


def succeed(db, job):
    return jobs.finish(db, job, views.project_ending(job, "succeeded"))


def test_one_of_many_workers_claims_a_job(db, submitter):
    job = submitter.index("shop", "push")
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: jobs.claim(db, job.id), range(8)))
    assert sum(claim is not None for claim in claims) == 1


def test_a_burst_makes_one_running_and_one_waiting_job(db, submitter):
    running = jobs.claim(db, submitter.index("shop", "push").id)
    with ThreadPoolExecutor(8) as pool:
        (waiting,) = set(pool.map(lambda _: submitter.index("shop", "push").id, range(24)))
    assert waiting != running.id
    assert jobs.claim(db, waiting) is None
    assert jobs.find(db, waiting).attempts == 0
    assert succeed(db, running)
    assert jobs.claim(db, waiting).fence > running.fence


def test_a_worker_that_lost_its_lease_can_neither_publish_nor_finish(db, submitter):
    slow = jobs.claim(db, submitter.index("shop", "push").id)
    expire_leases(db)
    assert [job.id for job in jobs.take_overdue(db, 0)] == [slow.id]
    successor = jobs.claim(db, slow.id)
    publish(db, successor, "new")
    with pytest.raises(LeaseLost):
        publish(db, slow, "old")
    with pytest.raises(LeaseLost):
        jobs.renew(db, slow, None)
    assert (succeed(db, slow), succeed(db, successor), succeed(db, successor)) == (False, True, False)
    assert snapshots.live(db, "shop").commit == "new"
    assert len(audit_log.page(db, ADMIN, audit_log.Filters(kind="index")).items) == 1


def test_a_cancelled_run_publishes_nothing(db, submitter):
    running = jobs.claim(db, submitter.index("shop", "push").id)
    assert views.report_of(db, submitter.cancel(running.id)).error == Notice("cancelled", "Cancelled by admin.")
    with pytest.raises(LeaseLost):
        publish(db, running, "late")
    with pytest.raises(Conflict):
        submitter.cancel(running.id)


def test_an_outage_does_not_use_up_attempts(db, submitter):
    job = submitter.index("shop", "push")
    for _ in range(5):
        jobs.postpone(db, jobs.claim(db, job.id), 0, "The graph is down.")
    assert jobs.claim(db, job.id).attempts == 1


def test_the_lease_of_a_dead_process_ends_at_once_and_a_live_one_does_not(db, submitter):
    projects.create(db, ADMIN, "other", "/other")
    orphan, ours = submitter.index("shop", "push"), jobs.claim(db, submitter.index("other", "push").id)
    code = (
        "import sys; from codewitness import Codewitness; from codewitness.records import jobs;"
        "assert jobs.claim(Codewitness().backends.db, sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", code, orphan.id], env=db.settings.as_environment(), check=True)
    assert jobs.claim(db, orphan.id) is None
    jobs.expire_dead_owners(db)
    assert jobs.claim(db, orphan.id).attempts == 2
    assert jobs.claim(db, ours.id) is None


def test_deleting_a_project_stops_its_jobs_and_hides_it(db, submitter):
    running = jobs.claim(db, submitter.index("shop", "push").id)
    waiting = submitter.index("shop", "push")
    deletion = submitter.delete_project("shop")
    assert [jobs.find(db, job.id).status for job in (running, waiting)] == ["cancelled", "cancelled"]
    assert projects.visible(db, ADMIN) == []
    with pytest.raises(Conflict, match="still being deleted"):
        projects.create(db, ADMIN, "shop", "/shop")
    assert jobs.claim(db, deletion.id)


def test_secrets_are_encrypted_and_do_not_follow_a_new_source(db, submitter):
    projects.change(db, ADMIN, "shop", credential=Credential("tok-123"), webhook_secret="hook-456")
    assert (projects.credential(db, "shop").token, projects.webhook_secret(db, "shop")) == ("tok-123", "hook-456")
    with db.read() as connection:
        stored = str([connection.execute(text(f"SELECT * FROM {name}")).all() for name in ("projects", "audit_events")])
    assert "tok-123" not in stored and "hook-456" not in stored
    projects.change(db, ADMIN, "shop", source="/elsewhere")
    assert projects.credential(db, "shop") is None


def test_each_of_many_waiters_gets_its_own_job_as_it_stands(db, submitter):
    asked = [submitter.maintain(kind, "shop") for kind in ("index", "embed")]
    waiting = Waiting(db)
    with ThreadPoolExecutor(6) as pool:
        patient = [pool.submit(waiting.wait, asked[0], 60) for _ in range(4)]
        assert pool.submit(waiting.wait, asked[1], 0.05).result().status == "queued"
        assert not any(each.done() for each in patient)

        succeed(db, jobs.claim(db, asked[0].id))

        assert [each.result(30).status for each in patient] == ["succeeded"] * 4
