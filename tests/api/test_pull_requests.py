import json
import re

import pytest

from codewitness.jobs.runner import Runner
from codewitness.records import jobs
from codewitness_api.pull_requests import read_pull_request
from tests.api.test_webhooks import Hook, delivery, push
from tests.api.viewer.helpers import Visitor, text_of
from tests.support import commit, git

START = """
    --- .codewitness.toml
    [[rules]]
    name = "nothing calls vent"
    never = "functions that call vent"
    --- boiler.py
    def vent(): ...
    def heat(): ...
"""
PROPOSED = """
    --- .codewitness.toml
    --- pump.py
    from boiler import vent
    def drain():
        vent()
    def flush(unknown):
        unknown.drain()
"""


def github(action="opened", base="main", **more):
    pull = {"number": 7, "base": {"ref": base}, "head": {"repo": {"clone_url": "file:///elsewhere"}, "sha": "a" * 40}}
    return {"action": action, "pull_request": pull, "repository": {"default_branch": "main"}, **more}


def gitlab(action="open", **more):
    return {"object_attributes": {"iid": 7, "target_branch": "main", "action": action, **more}}


def cloud(source):
    ends = {"source": ("work", source), "destination": ("main", "team/boiler")}
    pull = {end: {"branch": {"name": name}, "repository": {"full_name": at}} for end, (name, at) in ends.items()}
    return {"pullrequest": {"id": 7, **pull}}


def drain(api):
    """As a worker does, which also queues what follows a push."""
    while waiting := jobs.unfinished(api.db, "index", *jobs.FOLLOW_UP_KINDS):
        Runner(api.witness.backends, lambda job: None).run(waiting[0].id)


def records(api, kind):
    return [api.get(f"/api/query/{event['id']}").json() for event in api.events(kind=kind, project="boiler")]


def send(api, secret, payload, event):
    return api.post("/api/webhooks/boiler", **delivery("github", secret, payload, event=event)).json()


@pytest.mark.parametrize("as_url", [True, False])
def test_a_pull_request_is_reviewed_and_a_push_is_checked(api, tmp_path, as_url):
    folder = tmp_path / "boiler"
    start = commit(folder, START)
    source = folder.as_uri() if as_url else str(folder)
    secret = api.post("/api/projects", {"name": "boiler", "source": source}).json()["webhook_secret"]
    api.witness.index(source, project="boiler")
    api.work()
    git(folder, "checkout", "-q", "--detach")
    head = commit(folder, PROPOSED)
    git(folder, "update-ref", "refs/pull/7/head", head)
    git(folder, "checkout", "-q", "main")

    assert send(api, secret, github(), "pull_request")["outcome"] == "queued"
    drain(api)
    (review,) = records(api, "review")
    assert [(row["rule"], row["name"], row["at_lines"]) for row in review["rows"] if row["rule"]] == [
        ("nothing calls vent", "drain", [3])
    ]
    assert review["analysis"]["arguments"] == {"base": start, "head": head, "rules": start}
    assert api.get("/api/projects/boiler").json()["commit"] == start
    member = Visitor(api, api.new_key("member", ["boiler"]))
    assert re.search("Review pull request 7 into main.* breaks a rule", text_of(member.get("/reviews")))
    page = member.get(f"/answers/{review['id']}")
    assert "Rules broken 1 drain pump.py:3 nothing calls vent" in text_of(page).replace(" no test", "")
    assert "drain() at pump.py:5" in text_of(page)
    assert "pump" not in " ".join(re.findall('href="(.*?)"', page.text)), "its commit is not indexed"

    commit(folder, "--- boiler.py\ndef vent(): ...\ndef heat():\n    vent()\n")
    send(api, secret, push(), "push")
    drain(api)
    assert [(row["name"], row["change"]) for row in records(api, "impact")[0]["rows"]] == [("heat", "altered")]
    # Said though there is no other project, so that it gives none away.
    assert "other_projects" in [caveat["code"] for caveat in records(api, "impact")[0]["caveats"]]
    assert [row["name"] for row in records(api, "check")[0]["rows"]] == ["heat"]


@pytest.mark.parametrize(
    ("event", "payload", "head"),
    [
        ("pull_request", github("synchronize"), "refs/pull/7/head"),
        ("pull_request", github("synchronized"), "refs/pull/7/head"),
        ("pull_request", github("edited", changes={"base": {"ref": {"from": "old"}}}), "refs/pull/7/head"),
        ("pull_request", github("edited", changes={"title": {"from": "old"}}), None),
        ("pull_request", github("closed"), None),
        ("pull_request", github(base="private"), None),
        ("Merge Request Hook", gitlab(), "refs/merge-requests/7/head"),
        ("Merge Request Hook", gitlab("update", oldrev="b" * 40), "refs/merge-requests/7/head"),
        ("Merge Request Hook", gitlab("update"), None),
        ("pullrequest:created", cloud("team/boiler"), "refs/heads/work"),
        ("pullrequest:created", cloud("stranger/boiler"), None),
        ("pr:opened", {"pullRequest": {"id": 7, "toRef": {"id": "refs/heads/main"}}}, "refs/pull-requests/7/from"),
    ],
)
def test_only_new_code_for_the_followed_branch_is_reviewed(event, payload, head):
    asked = read_pull_request(event, json.dumps(payload).encode())
    assert (None if asked.why_ignored("main") else asked.head) == head


def test_a_project_with_no_ref_needs_the_host_to_name_the_default_branch():
    def why_ignored(event, payload):
        return read_pull_request(event, json.dumps(payload).encode()).why_ignored(None)

    assert why_ignored("pull_request", github()) is None
    assert "follows the default branch" in why_ignored("pull_request", github(base="private"))
    assert "Give the project a `ref`" in why_ignored("pullrequest:created", cloud("team/boiler"))


def test_a_base_that_is_no_branch_name_is_refused(api, tmp_path):
    api.folder = tmp_path
    hook = Hook(api)
    sent = delivery("github", hook.secret, github(base="main...private"), event="pull_request")
    assert api.post(hook.path, **sent).status_code == 400
