import pytest

from codewitness.errors import InvalidSettings
from codewitness.jobs.submit import Submitter
from codewitness.records import jobs, projects
from codewitness.records.callers import Caller
from codewitness_api.app import create_app
from tests.api.conftest import idle_api
from tests.support import write_tree

SOURCE = "--- a.py\ndef f(): ...\n"


def test_refused_questions_are_rate_limited_too(settings):
    with idle_api(settings.replace(rate_limit=2)) as api:
        statuses = [api.post("/api/query", {"question": " "}).status_code for _ in range(4)]
        assert statuses == [422, 422, 429, 429]
        assert len(api.get("/api/audit?outcome=refused").json()["items"]) == 2


def test_jobs_that_wait_for_a_store_fill_the_queue(settings, tmp_path):
    with idle_api(settings.replace(max_queue_depth=1)) as api:
        api.witness.index(write_tree(tmp_path / "p", SOURCE))
        first = api.post("/api/query", {"question": "who calls f?"}).json()
        jobs.postpone(api.db, jobs.claim(api.db, first["id"]), 60, "The graph store is down.")
        assert api.post("/api/query", {"question": "who calls f?"}).status_code == 429
        assert 'codewitness_queue_depth{queue="questions"} 1.0' in api.get("/metrics").text


def test_a_secret_in_the_query_of_a_url_is_never_stored(api, tmp_path):
    refusal = api.post("/api/projects", {"name": "p", "source": f"{tmp_path.as_uri()}/p?token=hunter2"})
    assert refusal.status_code == 422
    assert "hunter2" not in refusal.text + api.get("/api/projects").text + api.get("/api/audit/export").text


def test_an_interrupted_command_does_not_cancel_a_push(witness, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    db, folder = witness.backends.db, write_tree(tmp_path / "p", SOURCE)
    projects.create(db, Caller("admin"), "p", str(folder))
    push = Submitter(db, Caller("webhook:github")).index("p", "push")
    with pytest.raises(KeyboardInterrupt):
        witness.index(folder, progress=interrupt)
    assert not jobs.find(db, push.id).ended


@pytest.mark.parametrize("change", [{"max_depth": 0}, {"no_such": 1}, {"home": "~no-such-user/data"}])
def test_changed_settings_are_checked(settings, change):
    with pytest.raises(InvalidSettings):
        settings.replace(**change)


def test_a_home_that_the_broker_would_misread_is_refused(settings, tmp_path):
    with pytest.raises(InvalidSettings, match="CODEWITNESS_HOME"):
        create_app(settings.replace(home=str(tmp_path / "what?")))
