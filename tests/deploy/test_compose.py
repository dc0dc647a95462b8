"""The Compose file and the image, as far as they can be checked without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from codewitness.settings import PREFIX, Settings
from tests.support import ROOT

TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]
OURS = {name: service for name, service in SERVICES.items() if "build" in service}
SERVERS = {name: service for name, service in SERVICES.items() if name not in OURS}
DOCKERFILE = (ROOT / "deploy" / "Dockerfile").read_text()
SECRETS = {"CODEWITNESS_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "NEO4J_PASSWORD", "QDRANT_API_KEY"}


def test_only_the_api_is_published():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]


def test_qdrant_may_open_the_files_of_many_collections():
    assert SERVERS["qdrant"]["ulimits"]["nofile"]["soft"] >= 65535


def test_every_image_is_pinned():
    images = [service["image"] for service in SERVERS.values()] + re.findall(r"^FROM (\S+)", DOCKERFILE, re.M)
    assert [image for image in images if not re.search(r":v?\d+\.\d+", image)] == []


def test_servers_have_health_checks_and_keep_their_data():
    assert {name for name, service in SERVICES.items() if "healthcheck" in service} == SERVICES.keys() - {"migrate"}
    assert {name for name, service in SERVERS.items() if "volumes" in service} == {"postgres", "neo4j", "qdrant"}


def test_no_secret_has_a_default():
    uses = re.findall(r"\$\{(\w+)(..)", TEXT)
    assert {name for name, operator in uses if operator == ":?"} == SECRETS
    assert {name for name, operator in uses if operator != ":?"} == {"API_ADDRESS"}


def test_everything_waits_for_the_migration():
    for name in OURS.keys() - {"migrate"}:
        assert OURS[name]["depends_on"]["migrate"] == {"condition": "service_completed_successfully"}


def test_every_variable_is_a_setting():
    known = {PREFIX + name.upper() for name in Settings.__struct_fields__}
    assert set(re.findall(r"CODEWITNESS_\w+", TEXT + DOCKERFILE)) <= known


def test_the_image_does_not_run_as_root():
    assert int(re.findall(r"^USER (\d+)", DOCKERFILE, re.M)[-1]) > 0


def test_the_image_is_given_all_that_the_wheel_needs_and_no_more():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {path.split("/")[0] for path in [*wheel["packages"], *wheel["force-include"]]}
    needed |= {"deploy/requirements.txt", "pyproject.toml", project["project"]["readme"]}
    copied = {source for line in re.findall(r"^COPY (?!--)(.+)", DOCKERFILE, re.M) for source in line.split()[:-1]}
    assert copied == needed == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))


def test_the_image_pins_a_version_of_each_dependency_that_the_project_allows():
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "deploy" / "requirements.txt").read_text(), re.M))
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for each in map(Requirement, declared):
        assert each.specifier.contains(pins[canonicalize_name(each.name)], prereleases=True), each


def test_compose_accepts_the_file_only_with_its_secrets():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")

    def config(secrets):
        environment = {name: value for name, value in os.environ.items() if name not in SECRETS}
        command = [*compose, "--env-file", os.devnull, "config", "--format", "json"]
        return subprocess.run(command, cwd=ROOT, env=environment | secrets, capture_output=True, text=True)

    assert "set it in .env" in config({}).stderr
    services = json.loads(config(dict.fromkeys(SECRETS, "0123abcd")).stdout)["services"]
    assert services["index-worker"]["environment"]["CODEWITNESS_GRAPH_URL"] == "bolt://neo4j:0123abcd@neo4j:7687"
    assert [(port["host_ip"], port["target"]) for port in services["api"]["ports"]] == [("127.0.0.1", 8000)]
