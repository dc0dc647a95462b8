"""The commands of the Compose file, run as plain processes on real servers."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from codewitness import Codewitness
from tests.stores.helpers import free_ports, private_servers
from tests.stores.test_compose import OURS
from tests.support import eventually, server_url, write_tree

pytestmark = [pytest.mark.servers, pytest.mark.slow]


def test_the_services_answer_a_question_together(tmp_path):
    source = write_tree(tmp_path / "source", "--- app.py\ndef pay(): ...\ndef checkout(): pay()\n")
    port, graph_url = free_ports(), server_url("GRAPH")
    with private_servers() as private, ExitStack() as running:
        private.run("start", "postgres", "redis")
        variables = {
            **OURS["api"]["environment"],
            "CODEWITNESS_SECRET_KEY": os.urandom(32).hex(),
            "CODEWITNESS_DATABASE_URL": private.url("DATABASE"),
            "CODEWITNESS_BROKER_URL": private.url("BROKER"),
            "CODEWITNESS_GRAPH_URL": graph_url,
            "CODEWITNESS_VECTOR_URL": os.environ.get("CODEWITNESS_TEST_VECTOR_URL", ""),
            "CODEWITNESS_VECTOR_API_KEY": "",
            "CODEWITNESS_EMBEDDINGS": "false",
            "CODEWITNESS_LOCAL_SOURCES": str(source),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }

        def start(name, command, **options):
            """As in its container: only services with a volume share a disk. The API stays on loopback."""
            home = tmp_path / OURS[name].get("volumes", [name])[0].partition(":")[0]
            command = [word.replace("8000", str(port)).replace("0.0.0.0", "127.0.0.1") for word in command]
            return subprocess.Popen(command, env=os.environ | variables | {"CODEWITNESS_HOME": str(home)}, **options)

        assert start("migrate", OURS["migrate"]["command"]).wait() == 0
        witness = running.enter_context(
            Codewitness(home=tmp_path / "cleanup", database_url=private.url("DATABASE"), graph_url=graph_url)
        )
        running.callback(witness.backends.graph.prune, "shop", [])
        services = [running.enter_context(start(name, OURS[name]["command"])) for name in OURS if name != "migrate"]
        for service in services:
            running.callback(service.kill)
        health_check = OURS["api"]["healthcheck"]["test"][1:]
        eventually(lambda: start("api", health_check, stderr=subprocess.DEVNULL).wait() == 0)

        create_key = ["codewitness", "keys", "create", "--role", "admin", "--json"]
        key = json.loads(start("api", create_key, stdout=subprocess.PIPE).communicate()[0])["key"]
        http, api = running.enter_context(requests.Session()), f"http://127.0.0.1:{port}/api"
        http.headers["Authorization"], http.trust_env = f"Bearer {key}", False

        def finished(path):
            job = http.get(f"{api}/{path}").json()
            return job["status"] not in ("queued", "running") and job

        job = http.post(f"{api}/projects", json={"name": "shop", "source": str(source)}).json()["job"]
        assert eventually(lambda: finished(f"jobs/{job['id']}"), 240)["status"] == "succeeded"
        query = http.post(f"{api}/query", json={"question": "who calls pay?"}).json()
        assert [row["name"] for row in eventually(lambda: finished(f"query/{query['id']}"))["rows"]] == ["checkout"]

        for service in services:
            service.terminate()
        assert [service.wait(60) for service in services] == [0] * len(services)
