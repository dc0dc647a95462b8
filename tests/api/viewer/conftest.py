import pytest

from codewitness import Settings
from tests.api.conftest import idle_api
from tests.api.viewer.helpers import TILL, Visitor
from tests.support import write_tree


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
