import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from codewitness import Settings
from tests.api.conftest import idle_api
from tests.api.viewer.browsing import PATIENCE_MS, visiting
from tests.api.viewer.helpers import TILL, Visitor
from tests.llm.server import ModelServer
from tests.service.conftest import stack_settings
from tests.service.harness import Served
from tests.support import commit, write_tree

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """The API with no worker, and the projects `till` and `vault`."""
    folder = tmp_path_factory.mktemp("viewer")
    with idle_api(Settings.load(home=folder / "home", local_sources=[str(folder)], embeddings=False)) as api:
        api.folder = folder
        api.witness.index(write_tree(folder / "till", TILL), project="till", vectors=False)
        vault = write_tree(folder / "vault", "--- vault.py\ndef combination():\n    return 1234\n")
        api.witness.index(vault, project="vault", vectors=False)
        yield api


@pytest.fixture
def admin(site):
    return Visitor(site, site.admin_key)


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        stop = pytest.fail if os.environ.get("CODEWITNESS_TEST_REQUIRE_SERVERS") == "1" else pytest.skip
        stop("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="package")
def served(browser, tmp_path_factory):
    """`codewitness serve`, with a scripted model and the project `till`."""
    folder = tmp_path_factory.mktemp("browser")
    commit(folder / "till", TILL)
    with (
        ModelServer() as model,
        stack_settings("embedded", folder) as settings,
        Served(model.configure(settings), folder / "log") as served,
    ):
        served.folder, served.model = folder, model
        served.add_project("till", folder / "till")
        yield served
        assert "Traceback" not in served.server.output


@pytest.fixture
def stranger(browser, served):
    with visiting(browser, served.url) as page:
        yield page


@pytest.fixture
def page(browser, served):
    """Signed in as an admin."""
    with visiting(browser, served.url, served.admin_key) as page:
        yield page
