import pytest

from tests.support import commit


def test_a_project_from_registration_to_deletion(api, tmp_path):
    head = commit(tmp_path / "repo", "--- a.py\ndef f(): ...\n--- node_modules/x/index.py\n")
    body = {"name": "one", "source": (tmp_path / "repo").as_uri(), "schedule": "*/5 * * * *"}
    created = api.post("/api/projects", body)
    assert (created.status_code, created.json()["job"]["status"], created.json()["commit"]) == (201, "queued", None)
    assert api.post("/api/projects", body).status_code == 409
    assert "not been indexed yet" in api.post("/api/query", {"question": "who calls f?"}).json()["detail"]
    api.work()
    job = api.get(f"/api/jobs/{created.json()['job']['id']}").json()
    assert (job["status"], job["result"]["files"]) == ("succeeded", 1)
    assert job["skipped"][0]["path"].startswith("node_modules")
    shown = api.get("/api/projects/one").json()
    assert shown["commit"] == head and "webhook_secret" not in shown

    changed = api.patch("/api/projects/one", {"schedule": None}).json()
    assert (changed["schedule"], changed["next_run_at"], changed["source"]) == (None, None, body["source"])
    record = api.answer({"question": "where is f defined?"})
    assert api.delete("/api/projects/one").status_code == 202
    api.work()
    assert api.get("/api/projects").json() == {"items": []}
    assert api.get(f"/api/query/{record['id']}").json() == record
    assert [event["outcome"] for event in api.events(kind="project")] == ["deleted", "changed", "created"]
    assert api.post("/api/projects", body).status_code == 201


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"source": "/usr"}, 403, "LOCAL_SOURCES"),
        ({"source": "{allowed}/../outside"}, 403, "LOCAL_SOURCES"),
        ({"source": "https://git.example.invalid/a.git"}, 403, "GIT_HOSTS"),
        ({"source": ""}, 422, "empty"),
        ({"name": "../up"}, 422, "cannot name a project"),
        ({"ref": "--upload-pack=x"}, 422, "cannot name a branch"),
        ({"schedule": "often"}, 422, "cron"),
        ({"schedule": "0 0 31 2 *"}, 422, "cron"),
        ({"token": "a", "deploy_key": "b"}, 422, "token"),
    ],
)
def test_a_bad_registration_is_refused_and_leaves_nothing(api, tmp_path, change, status, cause):
    body = {"name": "one", "source": str(tmp_path)} | {k: v.format(allowed=tmp_path) for k, v in change.items()}
    response = api.post("/api/projects", body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text
    assert api.get("/api/projects").json() == {"items": []}


def test_a_token_in_the_url_is_kept_as_a_credential_and_never_shown(api):
    # No worker runs here, so nothing is fetched.
    created = api.post("/api/projects", {"name": "one", "source": "https://me:tok-123@github.com/a/b.git"}).json()
    assert (created["source"], created["has_credential"]) == ("https://github.com/a/b.git", True)
    assert "tok-123" not in api.get("/api/audit/export").text
    assert not any(b"tok-123" in file.read_bytes() for file in api.witness.settings.home.glob("*.db*"))
