"""Pull and merge requests as each host announces them. No URL or commit is read from a payload."""

from __future__ import annotations

from typing import Annotated, NamedTuple

import msgspec

_Number = Annotated[int, msgspec.Meta(ge=1, lt=10**12)]
_Branch = Annotated[str, msgspec.Meta(pattern=r"\A(?!.*\.\.|.*@\{)[^\x00-\x20\x7f~^:?*\[\\]{1,200}\Z")]
"""A name that git could not take for a range or any other expression."""


class PullRequest(NamedTuple):
    number: int
    base: str
    """The branch that it would be merged into."""
    head: str
    """The ref under which the project's own repository has its commits, or empty if it has none."""
    has_new_code: bool
    default_branch: str | None = None

    def why_ignored(self, followed: str | None) -> str | None:
        """A review shows its base's code, so the base must be the branch that the project follows."""
        wanted = followed.removeprefix("refs/heads/") if followed else self.default_branch
        if not self.has_new_code:
            return "The pull request's commits and its base are as they were, or it is closed."
        if wanted is None:
            return "The host does not say which branch is the default. Give the project a `ref`."
        if wanted != self.base:
            return f"The project follows {followed or 'the default branch'}."
        return None if self.head else "The commits are only in a fork, which is never fetched."


class _Repository(msgspec.Struct):
    default_branch: str | None = None


class _Ref(msgspec.Struct):
    ref: _Branch


class _GitHubPull(msgspec.Struct):
    number: _Number
    base: _Ref
    state: str = "open"


class _GitHubChanges(msgspec.Struct):
    base: object = None
    ref: object = None
    """Where Gitea and Forgejo put the former base."""


class _GitHub(msgspec.Struct):
    action: str
    pull_request: _GitHubPull
    repository: _Repository = msgspec.field(default_factory=_Repository)
    changes: _GitHubChanges | None = None

    def read(self) -> PullRequest:
        pull, changes = self.pull_request, self.changes or _GitHubChanges()
        has_new_base = self.action == "edited" and bool(changes.base or changes.ref) and pull.state == "open"
        is_new = self.action in ("opened", "reopened", "synchronize", "synchronized") or has_new_base
        head = f"refs/pull/{pull.number}/head"
        return PullRequest(pull.number, pull.base.ref, head, is_new, self.repository.default_branch)


class _MergeRequest(msgspec.Struct):
    iid: _Number
    target_branch: _Branch
    action: str = ""
    oldrev: str | None = None
    """Given only when an update brings commits."""


class _GitLab(msgspec.Struct):
    object_attributes: _MergeRequest
    project: _Repository = msgspec.field(default_factory=_Repository)
    changes: dict[str, object] = {}

    def read(self) -> PullRequest:
        merge = self.object_attributes
        has_moved = merge.action == "update" and (bool(merge.oldrev) or "target_branch" in self.changes)
        is_new, head = has_moved or merge.action in ("open", "reopen"), f"refs/merge-requests/{merge.iid}/head"
        return PullRequest(merge.iid, merge.target_branch, head, is_new, self.project.default_branch)


class _Named(msgspec.Struct):
    name: _Branch


class _CloudRepository(msgspec.Struct):
    full_name: str


class _CloudEnd(msgspec.Struct):
    branch: _Named
    repository: _CloudRepository | None = None


class _CloudPull(msgspec.Struct):
    id: _Number
    source: _CloudEnd
    destination: _CloudEnd


class _BitbucketCloud(msgspec.Struct):
    pullrequest: _CloudPull

    def read(self) -> PullRequest:
        """This host keeps no ref for a pull request."""
        pull = self.pullrequest
        is_own = pull.source.repository == pull.destination.repository
        head = f"refs/heads/{pull.source.branch.name}" if is_own else ""
        return PullRequest(pull.id, pull.destination.branch.name, head, has_new_code=True)


class _DataCenterRef(msgspec.Struct):
    id: _Branch


class _DataCenterPull(msgspec.Struct, rename="camel"):
    id: _Number
    to_ref: _DataCenterRef


class _BitbucketDataCenter(msgspec.Struct, rename="camel"):
    pull_request: _DataCenterPull

    def read(self) -> PullRequest:
        pull = self.pull_request
        base = pull.to_ref.id.removeprefix("refs/heads/")
        return PullRequest(pull.id, base, f"refs/pull-requests/{pull.id}/from", has_new_code=True)


_PAYLOADS: dict[str, type[_GitHub | _GitLab | _BitbucketCloud | _BitbucketDataCenter]] = {
    "pull_request": _GitHub,
    "Merge Request Hook": _GitLab,
    "pullrequest:created": _BitbucketCloud,
    "pullrequest:updated": _BitbucketCloud,
    "pr:opened": _BitbucketDataCenter,
    "pr:from_ref_updated": _BitbucketDataCenter,
}


def read_pull_request(event: str, json: bytes) -> PullRequest | None:
    """None for an event of another kind. Raises `msgspec.DecodeError`."""
    return msgspec.json.decode(json, type=_PAYLOADS[event]).read() if event in _PAYLOADS else None
