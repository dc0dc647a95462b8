import os
from pathlib import Path

import pytest

from codewitness.records import jobs
from tests.support import commit, eventually, git

SECRET = "tangerine77walrus"
pytestmark = pytest.mark.slow


def test_workers_clear_their_stores_after_an_erasure_over_http(service):
    folder = service.folder / "vault"
    commit(folder, f'--- a.py\ndef unlock():\n    """Opens with {SECRET}."""\n')
    service.add_project("vault", folder.as_uri())
    record = service.query(cypher="MATCH (f:Function) RETURN f.docstring", projects=["vault"])
    git(folder, "update-ref", "-d", "HEAD")
    commit(folder, "--- a.py\ndef unlock(): pass\n")
    service.ended(service.post("/api/projects/vault/index").headers["Location"])
    eventually(lambda: service.events(kind="impact", project="vault"))

    for event in service.events(project="vault"):
        assert service.post(f"/api/audit/{event['seq']}/erase", {"reason": "A password."}).status_code == 200
    assert eventually(lambda: service.events(kind="scrub", project="vault"))[0]["outcome"] == "succeeded"

    def all_files():
        return [Path(parent, name) for parent, _, names in os.walk(service.settings.home) for name in names]

    def holds_secret(path):
        try:
            return SECRET.encode() in path.read_bytes()
        except OSError:
            return False

    eventually(lambda: not jobs.unfinished(service.db, "scrub"))
    eventually(lambda: not any(map(holds_secret, all_files())))
    assert list(service.settings.home.glob("mirrors/*/*.git")) == []
    assert SECRET in str(record["rows"])
    assert service.query(cypher="MATCH (f:Function) RETURN f.name AS name", projects=["vault"])["rows"] == [
        {"name": "unlock"}
    ]
