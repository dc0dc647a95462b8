import base64
import hashlib
import hmac
import json
import time
import uuid
from urllib.parse import urlencode

import pytest

from codewitness import Settings
from tests.api.conftest import idle_api

FORM = "application/x-www-form-urlencoded"


def push(ref="refs/heads/main", **more):
    return {"ref": ref, "before": "a" * 40, "after": "b" * 40, "repository": {"default_branch": "main"}, **more}


def sign(secret, data):
    return hmac.new(secret.encode(), data, hashlib.sha256).hexdigest()


def delivery(host, secret, payload, *, event="push", form=False, delivery_id=None):
    """The body and headers as that host sends them."""
    text = json.dumps(payload, ensure_ascii=False).encode()
    body = urlencode({"payload": text}).encode() if form else text
    delivery_id = delivery_id or str(uuid.uuid4())
    headers = {"Content-Type": FORM if form else "application/json"}
    if host == "gitlab":
        name = {"push": "Push Hook"}.get(event, event)
        headers |= {"X-Gitlab-Event": name, "X-Gitlab-Token": secret, "Idempotency-Key": delivery_id}
    else:
        signature = sign(secret, body if host == "github" else text)
        headers |= {"X-GitHub-Event": event, "X-GitHub-Delivery": delivery_id}
        headers["X-Hub-Signature-256"] = f"sha256={signature}"
        if host != "github":
            prefix = f"X-{host.capitalize()}"
            headers |= {f"{prefix}-Event": event, f"{prefix}-Delivery": delivery_id, f"{prefix}-Signature": signature}
    return {"data": body, "headers": headers, "key": ""}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("webhooks")
    with idle_api(Settings.load(home=folder / "home", local_sources=[str(folder)])) as api:
        api.folder = folder
        yield api


class Hook:
    def __init__(self, api, **fields):
        self.api, self.name = api, f"p{uuid.uuid4().hex[:8]}"
        created = api.post("/api/projects", {"name": self.name, "source": str(api.folder / "absent"), **fields}).json()
        self.secret, self.path = created["webhook_secret"], f"/api/webhooks/{self.name}"

    def send(self, host, payload, **options):
        response = self.api.post(self.path, **delivery(host, self.secret, payload, **options))
        assert response.status_code == 202, response.text
        return response.json()


@pytest.fixture
def hook(api):
    return Hook(api)


@pytest.mark.parametrize(
    ("host", "form"),
    [("github", False), ("github", True), ("gitlab", False), ("gitea", False), ("gitea", True), ("forgejo", True)],
)
def test_a_signed_push_is_queued_and_a_forged_one_is_not(api, hook, host, form):
    payload = push(commits=[{"message": "Größe + 100% & more"}], forced=True)
    assert hook.send(host, payload, form=form)["outcome"] == "queued"
    assert api.post(hook.path, **delivery(host, "another secret", payload, form=form)).status_code == 401
    logged = [(event["caller"], event["outcome"]) for event in api.events(kind="webhook", project=hook.name)]
    assert logged == [(f"webhook:{host}", "refused"), (f"webhook:{host}", "queued")]


def test_gitlabs_signing_token_is_checked_with_its_time(api, hook):
    key = b"k" * 32
    api.patch(f"/api/projects/{hook.name}", {"webhook_secret": "whsec_" + base64.b64encode(key).decode()})
    body = json.dumps(push()).encode()

    def status(sent):
        digest = base64.b64encode(hmac.digest(key, f"id.{sent}.".encode() + body, "sha256")).decode()
        headers = {"webhook-id": "id", "webhook-timestamp": str(sent), "webhook-signature": f"v1,old v1,{digest}"}
        return api.post(hook.path, data=body, headers=headers | {"X-Gitlab-Event": "Push Hook"}, key="").status_code

    assert (status(int(time.time())), status(int(time.time()) - 3600)) == (202, 401)


def test_what_has_no_good_proof_gets_one_and_the_same_refusal(api, hook):
    good = delivery("github", hook.secret, push())
    responses = [
        api.post(hook.path, data=good["data"], key=""),
        api.post(hook.path, **good | {"data": good["data"] + b" "}),
        api.post(hook.path, data=b"{}", headers={"X-Hub-Signature-256": "sha256=é", "X-Gitea-Signature": ""}, key=""),
        api.post("/api/webhooks/absent", **good),
    ]
    assert len({(response.status_code, response.text) for response in responses}) == 1
    assert responses[0].status_code == 401
    assert len(api.events(kind="webhook", project=hook.name)) == 1


@pytest.mark.parametrize(
    ("host", "event", "payload"),
    [
        ("github", "ping", {"zen": "Hello."}),
        ("github", "push", push("refs/heads/other")),
        ("github", "push", push("refs/tags/main")),
        ("github", "push", push(deleted=True)),
        ("gitlab", "push", push(after="0" * 40)),
        ("gitlab", "Tag Push Hook", push("refs/tags/v1")),
        ("gitlab", "push", {"ref": "refs/heads/main", "project": {"default_branch": "trunk"}}),
        ("gitea", "delete", {"ref": "main", "ref_type": "branch"}),
    ],
)
def test_other_events_are_acknowledged_and_start_nothing(hook, host, event, payload):
    receipt = hook.send(host, payload, event=event)
    assert (receipt["outcome"], receipt["job"]) == ("ignored", None)


def test_a_project_follows_its_own_branch_or_tag(api):
    hook = Hook(api, ref="release/2")
    refs = ("refs/heads/main", "refs/heads/release/2", "refs/tags/release/2")
    assert [hook.send("github", push(ref))["outcome"] for ref in refs] == ["ignored", "queued", "queued"]


def test_the_deletion_of_the_followed_branch_counts_as_a_failed_update(api):
    hook = Hook(api, ref="release")
    api.work()
    assert hook.send("github", push("refs/heads/release", deleted=True))["outcome"] == "ignored"
    failed_job = api.get(f"/api/projects/{hook.name}").json()["failed_job"]
    assert api.get(f"/api/jobs/{failed_job}").json()["error"]["message"] == "The ref release was deleted."


def test_a_lost_secret_key_is_named(api, hook):
    key = api.witness.settings.home / "secret.key"
    aside = key.rename(key.with_name("aside"))
    try:
        refusal = api.post(hook.path, **delivery("github", hook.secret, push()))
        assert (refusal.status_code, refusal.json()["code"]) == (503, "secret_key_lost")
        assert "secrets" in api.get("/readyz").json()["down"]
    finally:
        aside.rename(key)
    assert "secrets" not in api.get("/readyz").json()["down"]


def test_a_redelivery_starts_nothing_unless_the_first_came_to_nothing(api, hook):
    first = hook.send("github", push(), delivery_id="same")
    again = hook.send("github", push(), delivery_id="same")
    assert (again["outcome"], again["job"]["id"]) == ("duplicate", first["job"]["id"])
    api.work()
    assert api.get(f"/api/jobs/{first['job']['id']}").json()["status"] == "failed"
    assert hook.send("github", push(), delivery_id="same")["outcome"] == "queued"


def test_a_push_may_be_far_larger_than_other_bodies_but_must_be_a_push(api, hook):
    assert hook.send("github", push(commits=[{"message": "x" * 1000}] * 2048))["outcome"] == "queued"
    assert api.post(hook.path, **delivery("github", hook.secret, ["no push"])).status_code == 400


def cloud_change(kind, name, *, deleted=False):
    ref = {"type": kind, "name": name, "target": {"hash": "b" * 40}}
    return {"old": ref, "new": None if deleted else ref}


@pytest.mark.parametrize(
    ("event", "payload", "outcome"),
    [
        ("repo:push", {"push": {"changes": [cloud_change("tag", "v1"), cloud_change("branch", "main")]}}, "queued"),
        ("repo:push", {"push": {"changes": [cloud_change("branch", "other")]}}, "ignored"),
        ("repo:push", {"push": {"changes": [cloud_change("branch", "main", deleted=True)]}}, "ignored"),
        ("repo:refs_changed", {"changes": [{"refId": "refs/heads/main", "toHash": "b" * 40}]}, "queued"),
        ("pullrequest:approved", {}, "ignored"),
    ],
)
def test_bitbuckets_signed_push_is_taken(api, event, payload, outcome):
    hook, body = Hook(api, ref="main"), json.dumps(payload).encode()

    def send(secret):
        headers = {"X-Event-Key": event, "X-Hub-Signature": f"sha256={sign(secret, body)}"}
        return api.post(hook.path, data=body, headers=headers, key="")

    assert send("another secret").status_code == 401
    assert send(hook.secret).json()["outcome"] == outcome
