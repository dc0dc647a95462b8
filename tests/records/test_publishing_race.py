import time
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import update

from codewitness.graph.model import GraphRef
from codewitness.records import jobs, projects, snapshots, tables
from codewitness.records.callers import Caller


def publish(db, commit):
    details = {"indexer": "1", "summary": {}, "manifest": {}, "attached": {}}
    snapshots.publish(db, GraphRef("p", commit), fence=0, commit=commit, **details)
    return snapshots.live(db, "p")


def test_a_question_that_meets_a_publish_reads_the_new_snapshot(db):
    projects.create(db, Caller("admin"), "p", "/p")
    new, _ = publish(db, "new"), publish(db, "old")
    with db.write() as connection:
        job = jobs.add(connection, db, "admin", "question", ["p"], {})
    with ThreadPoolExecutor() as pool:
        with db.write() as connection:
            connection.execute(update(tables.projects).values(snapshot_id=new.id))
            held = pool.submit(snapshots.hold_live, db, job.id, ["p"])
            time.sleep(0.3)  # For the question to reach the lock.
        assert held.result() == [new]
