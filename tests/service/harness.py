"""Drives a codewitness service from outside, over HTTP."""

import os
import re
import subprocess
import sys

import requests

from codewitness.records import keys
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from tests.support import eventually

COMMAND = [sys.executable, "-m", "codewitness_cli"]


class Api:
    """Requests carry an admin's key unless another is given. `key=""` sends none."""

    def __init__(self, url, db, admin_key=None):
        self.url, self.db = url, db
        self.admin_key = admin_key or self.new_key("admin")

    def new_key(self, role, projects=None, name=None):
        return keys.create(self.db, Caller("test"), role, projects, name)[1]

    def request(self, method, path, body=None, *, key=None, headers=None, **options):
        key = self.admin_key if key is None else key
        headers = ({"Authorization": f"Bearer {key}"} if key else {}) | (headers or {})
        return requests.request(method, self.url + path, json=body, headers=headers, timeout=120, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def put(self, path, **options):
        return self.request("PUT", path, **options)

    def patch(self, path, body, **options):
        return self.request("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def events(self, **filters):
        return self.get("/api/audit", params={"limit": 500, **filters}).json()["items"]

    def ended(self, path):
        """The job or record at `path`, once it has ended."""

        def poll():
            document = self.get(path).json()
            return document["status"] in ("succeeded", "failed", "cancelled") and document

        return eventually(poll)

    def query(self, **body):
        accepted = self.post("/api/query", body, headers={"Prefer": "wait=30"})
        assert accepted.status_code in (200, 202), accepted.text
        return self.ended(accepted.headers["Location"])

    def add_project(self, name, source, **more):
        """Register a project and wait for its first index."""
        created = self.post("/api/projects", {"name": name, "source": str(source), **more})
        assert created.status_code == 201, created.text
        job = self.ended(f"/api/jobs/{created.json()['job']['id']}")
        assert job["status"] == "succeeded", job
        return created.json()


class Process:
    """One `codewitness` command, with its output in a file."""

    def __init__(self, settings, log, *arguments):
        self.log = log
        with log.open("wb") as output:
            environment = os.environ | settings.as_environment()
            self.process = subprocess.Popen([*COMMAND, *arguments], env=environment, stdout=output, stderr=output)

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def wait_for(self, pattern):
        def found():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return eventually(found)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.kill()
            raise


class Served(Api):
    """`codewitness serve`, on a free port."""

    def __init__(self, settings, log, admin_key=None):
        self.settings = settings
        self.server = Process(settings, log, "serve", "--port", "0")
        url = self.server.wait_for(r"Listening on (\S+)\n")[1]
        super().__init__(url, Database(settings), admin_key or re.search(r"cw_\w+", self.server.output)[0])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.stop()
        self.db.close()
