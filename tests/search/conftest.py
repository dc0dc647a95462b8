from contextlib import closing

import pytest

from codewitness import Codewitness
from tests.search.helpers import LIBRARY, EmbeddingServer
from tests.support import write_tree


@pytest.fixture
def server():
    with closing(EmbeddingServer()) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path / "library", LIBRARY)


@pytest.fixture
def library(settings, server, folder):
    """A Codewitness that embeds through `server`, with the library indexed but not embedded."""
    with Codewitness(settings, embedding_base_url=server.url, embedding_model="topics", llm_retries=0) as witness:
        witness.index(folder, project="library")
        yield witness
