"""Dense vectors, from a scripted server over HTTP and from the real model."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from codewitness import Codewitness, search
from codewitness.errors import LeaseLost, ModelError
from codewitness.search.backfill import space_of
from codewitness.search.embedders import open_embedder
from tests.search.helpers import LIBRARY, EmbeddingServer, caveats, names, quiet, topic_vector
from tests.support import write_tree


def embed(witness, progress=quiet):
    search.embed_pending(witness.backends, "library", progress=progress)


def test_meaning_finds_what_shares_no_word(library, server):
    assert names(library.search("penalty")) == []
    assert server.requests == []
    library.embed()
    record = library.search("penalty")
    assert names(record)[0] == "overdue_fee"
    assert list(caveats(record)) == ["no_shared_words"]
    assert [step["mode"] for step in record.steps if step["stage"] == "search"] == ["hybrid"]
    assert names(library.search("notify"))[0] == "send_reminder"


def test_a_keyword_decides_where_meaning_cannot(library):
    embed(library)
    record = library.search("rmtree")
    assert (names(record)[0], record.caveats) == ("delete_folder", [])


def test_the_request_is_openais_and_carries_no_other_key(library, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another server")
    embed(library)
    request = server.requests[0]
    assert (request["path"], request["model"], request["encoding_format"]) == ("/v1/embeddings", "topics", "float")
    assert request["key"] == "Bearer none"
    assert all(text.strip() for text in server.take_texts())
    search.describe_embedder(library.settings.replace(embedding_api_key="ours"))
    assert server.requests[0]["key"] == "Bearer ours"


def test_a_text_is_embedded_once_across_edits_and_projects(library, server, folder):
    embed(library)
    server.take_texts()
    library.index(folder, project="fork", vectors=True)
    assert server.take_texts() == []
    with (folder / "library/loans.py").open("a") as file:
        file.write("def waive(): ...\n")
    library.index(folder, project="library", vectors=True)
    assert [text for text in server.take_texts() if "waive" not in text] == []
    assert library.search("fee", projects="library").caveats == []


def test_a_stopped_run_serves_what_it_has_and_then_goes_on(library, server, folder):
    steps = "".join(f"def step_{number}(): ...\n" for number in range(150))
    library.index(write_tree(folder, f"--- library/steps.py\n{steps}"), project="library")

    def stop_after_one_batch(stage, done, total):
        if done:
            raise LeaseLost("cancelled")

    with pytest.raises(LeaseLost):
        embed(library, stop_after_one_batch)
    record = library.search("overdue fee")
    assert names(record)[0] == "overdue_fee"
    assert "31 of the 161 symbols" in caveats(record)["partly_embedded"]
    seen = []
    embed(library, lambda *report: seen.append(report))
    assert seen == [("embed", 0, 31), ("embed", 31, 31)]
    assert library.search("fee").caveats == []


def test_an_edit_that_is_undone_is_embedded_again(library, folder):
    embed(library)
    for edit in ("--- library/post.py\ndef other(): ...\n", LIBRARY):
        library.index(write_tree(folder, edit), project="library")
    assert "2 of the 10 symbols" in caveats(library.search("fee"))["partly_embedded"]
    embed(library)
    assert library.search("fee").caveats == []


def test_tests_and_copied_libraries_are_found_by_their_words_alone(library, server, folder):
    copied = "function sizzle() {}\n" + "// The rest of a library.\n" * 1000
    write_tree(folder, f"--- static/query.js\n{copied}--- static/own.js\nfunction greet() {{}}\n")
    library.index(folder, project="library", vectors=True)
    embedded = " ".join(server.take_texts())
    assert [word for word in ("greet", "sizzle", "test") if word in embedded] == ["greet"]
    assert names(library.search("sizzle"))[0] == "sizzle"
    assert names(library.search("tests for the overdue fee"))[0] == "test_overdue_fee"


def test_a_project_of_tests_alone_is_not_said_to_await_embedding(library, tmp_path):
    library.index(write_tree(tmp_path / "suite", "--- test_fees.py\ndef test_fee(): ...\n"), vectors=True)
    assert "only tests" in caveats(library.search("fee", projects="suite"))["keywords_only"]


def test_another_model_replaces_the_vectors(library, server):
    embed(library)
    server.vector_of = lambda text: [0, *topic_vector(text)]
    with Codewitness(library.settings, embedding_model="wider") as wider:
        assert "keywords_only" in caveats(wider.search("fee"))
        embed(wider)
        assert names(wider.search("penalty"))[0] == "overdue_fee"
    assert "keywords_only" in caveats(library.search("fee"))


def test_another_model_under_the_same_name_is_never_mixed_in(library, server, folder):
    embed(library)
    server.vector_of = lambda text: [0, *topic_vector(text)]
    assert "another model" in caveats(library.search("fee"))["keywords_only"]
    library.index(write_tree(folder, "--- new.py\ndef new(): ...\n"), project="library")
    with pytest.raises(ModelError, match="another size"):
        embed(library)


def test_keywords_serve_while_the_server_is_down(library, server):
    embed(library)
    server.close()
    record = library.search("overdue")
    assert names(record)[0] == "overdue_fee"
    assert "did not answer" in caveats(record)["keywords_only"]


def test_a_damaged_cache_does_not_stop_embedding(library, folder):
    embed(library)
    for file in (library.settings.home / "embeddings").iterdir():
        file.write_bytes(b"not a database" * 100)
    library.index(folder, project="fork", vectors=True)
    assert names(library.search("penalty", projects="fork"))[0] == "overdue_fee"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, "{}"), "answered 401"),
        ((500, "broken"), "answered 500"),
        ((200, "<html>"), "a vector for each text"),
        ((200, "[]"), "a vector for each text"),
        ((200, '{"data": []}'), "a vector for each text"),
        ((200, '{"data": [{"index": 0, "embedding": []}]}'), "a vector for each text"),
        ((200, '{"data": [{"index": 0, "embedding": [null]}]}'), "a vector for each text"),
        ((200, '{"data": [{"index": 0, "embedding": [[1, 2]]}]}'), "a vector for each text"),
    ],
)
def test_a_bad_reply_is_a_clear_error(settings, server, reply, message):
    server.reply = reply
    with pytest.raises(ModelError, match=message):
        search.describe_embedder(settings.replace(embedding_base_url=server.url))


def test_a_model_folder_must_hold_a_model(settings, tmp_path):
    settings = settings.replace(embedding_model=str(tmp_path))
    with pytest.raises(ModelError, match=r"must hold tokenizer\.json"):
        search.describe_embedder(settings)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(ModelError, match="cannot be run"):
        search.describe_embedder(settings)


@pytest.mark.parametrize(("model", "message"), [("./model", "absolute path"), ("nobody/nothing", "not on this")])
def test_a_query_never_downloads_a_model(settings, model, message):
    with pytest.raises(ModelError, match=message):
        search.describe_embedder(settings.replace(embedding_model=model))


def test_offline_the_error_says_what_to_do(tmp_path):
    code = "import codewitness as c, codewitness.search.embedders as e; e.open_embedder(c.Settings(), for_query=False)"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    error = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True).stderr
    assert "ModelError: The embedding model Xenova/all-MiniLM-L6-v2 cannot be downloaded" in error
    assert "set CODEWITNESS_EMBEDDING_MODEL to a folder" in error


@pytest.mark.slow
def test_the_real_model_by_name_and_from_a_folder(witness, folder):
    from huggingface_hub import try_to_load_from_cache

    witness.index(folder, project="library", vectors=True)
    by_name = witness.search("penalty charged when overtime")
    assert (names(by_name)[0], "keywords_only" in caveats(by_name)) == ("overdue_fee", False)
    model = os.path.dirname(try_to_load_from_cache(witness.settings.embedding_model, "tokenizer.json"))
    with Codewitness(witness.settings, embedding_model=model) as from_folder:
        from_folder.embed()
        assert from_folder.search("penalty charged when overtime").rows == by_name.rows


@pytest.mark.slow
def test_the_real_model_leans_on_the_words_that_have_weight(settings):
    embedder = open_embedder(settings, for_query=False)
    embedded = embedder.embed_words("Unhyphenated, the invoice's tiger?")
    assert embedded.words == ["Unhyphenated", "the", "invoice", "s", "tiger"]
    topics = ["unhyphenated", "invoice", "tiger"]
    for topic in topics:
        vector = embedded.weighted(lambda word, topic=topic: word.lower() == topic)
        assert topics[(embedder.embed(topics) @ vector).argmax()] == topic
    for text in ("?!", "the", "word " * 500, "x" * 100_000):
        assert len(embedder.embed_words(text).weighted(lambda word: 0)) == 384


def test_code_for_a_local_server_passes_no_proxy_and_carries_no_ambient_header(settings, server, monkeypatch):
    with closing(EmbeddingServer()) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("NO_PROXY", "")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: ambient")
        open_embedder(settings.replace(embedding_base_url=server.url), for_query=True).embed(["fee"])
    assert not proxy.requests
    assert (server.take_texts(), "ambient" in server.last_headers) == (["fee"], False)


def test_other_weights_in_the_same_folder_are_another_model(settings, tmp_path):
    settings = settings.replace(embedding_model=str(write_tree(tmp_path / "model", "--- tokenizer.json\n")))

    def space_with(weights):
        (tmp_path / "model/model.onnx").write_text(weights)
        return space_of(settings)

    assert space_with("first") == space_with("first") != space_with("second")
