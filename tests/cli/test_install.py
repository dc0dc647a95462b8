"""The built wheel and a git URL each install outside the checkout, and do the main job there."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, SHOP, commit, git

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def run(*command, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    for path in git(ROOT, "ls-files", "-z").split("\0"):
        if (ROOT / path).is_file():
            (folder / "clone" / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, folder / "clone" / path)
    commit(folder / "clone", "")
    run("uv", "build", "--out-dir", folder / "dist", folder / "clone")
    return {"wheel": next((folder / "dist").glob("*.whl")), "git": f"git+{(folder / 'clone').as_uri()}"}


@pytest.mark.parametrize("installer", ["uv", "pip"])
@pytest.mark.parametrize("package", ["wheel", "git"])
def test_an_installed_copy_answers_and_serves(packages, package, installer, tmp_path):
    python = tmp_path / "env" / "bin" / "python"
    if installer == "uv":
        run("uv", "venv", "--python", sys.executable, tmp_path / "env", cwd=tmp_path)
        run("uv", "pip", "install", "--python", python, packages[package], cwd=tmp_path)
    else:
        run(sys.executable, "-m", "venv", tmp_path / "env")
        run(python, "-m", "pip", "install", "--no-compile", packages[package], cwd=tmp_path)
    options = {"cwd": tmp_path, "env": os.environ | {"CODEWITNESS_HOME": str(tmp_path / "home")}}
    answer = run(
        python.with_name("codewitness"), "ask", "who calls validate_token?", "--repo", SHOP, "--json", **options
    )
    assert sorted(row["name"] for row in json.loads(answer)["rows"]) == ["checkout", "sign_in"]
    page = "from codewitness_api.app import create_app; print(create_app().test_client().get('/sign-in').status_code)"
    assert run(python, "-c", page, **options).strip() == "200"
    shutil.rmtree(tmp_path / "env")
