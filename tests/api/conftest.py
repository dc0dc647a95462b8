"""The API over real HTTP with no worker, so that a test decides when each job runs."""

import threading
from contextlib import contextmanager

import pytest

from codewitness import Codewitness
from codewitness.jobs.runner import Runner
from codewitness.records import jobs
from codewitness_api.app import create_app, create_server
from tests.service.harness import Api


class IdleApi(Api):
    def __init__(self, url, witness):
        super().__init__(url, witness.backends.db)
        self.witness = witness

    def work(self):
        """Run every job that waits."""
        for job in jobs.unfinished(self.db, *jobs.WRITER_KINDS, *jobs.QUERY_KINDS):
            Runner(self.witness.backends).run(job.id)

    def answer(self, body, key=None):
        accepted = self.post("/api/query", body, key=key)
        assert accepted.status_code == 202, accepted.text
        self.work()
        return self.get(accepted.headers["Location"], key=key).json()


@contextmanager
def idle_api(settings):
    with Codewitness(settings) as witness:
        server, url = create_server(create_app(settings), "127.0.0.1", 0)
        threading.Thread(target=server.run, daemon=True).start()
        try:
            yield IdleApi(url, witness)
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(server.close)


@pytest.fixture
def api(settings, tmp_path):
    with idle_api(settings.replace(local_sources=(str(tmp_path),))) as api:
        yield api
