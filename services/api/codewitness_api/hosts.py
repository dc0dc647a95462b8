"""Deliveries as GitHub, GitLab, Bitbucket and Gitea or Forgejo send them."""

from __future__ import annotations

import base64
import hmac
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import parse_qs

import msgspec
from werkzeug.datastructures import Headers

from codewitness_api.pull_requests import PullRequest, read_pull_request

# Gitea and Forgejo send GitHub's headers too, so they are looked for first.
_EVENT_HEADERS = {
    "forgejo": "X-Forgejo-Event",
    "gitea": "X-Gitea-Event",
    "gitlab": "X-Gitlab-Event",
    "github": "X-GitHub-Event",
    "bitbucket": "X-Event-Key",
}
_ID_HEADERS = (
    "X-Forgejo-Delivery",
    "X-Gitea-Delivery",
    "X-GitHub-Delivery",
    "Idempotency-Key",
    "webhook-id",
    "X-Gitlab-Event-UUID",
    "X-Request-UUID",
)
_PUSH_EVENTS = ("push", "Push Hook", "Tag Push Hook")
_CLOCK_TOLERANCE = 5 * 60


class _Repository(msgspec.Struct):
    default_branch: str | None = None


class Push(msgspec.Struct):
    """The little that is read of a payload. A push is only a hint: git says what changed."""

    ref: str
    before: str | None = None
    after: str | None = None
    deleted: bool | None = None
    repository: _Repository | None = None
    project: _Repository | None = None

    def why_ignored(self, followed: str | None) -> str | None:
        """None if the push may have moved `followed`, or the default branch if that is None."""
        if self._is_deletion():
            return "The ref was deleted. Answers still come from the last indexed commit."
        defaults = [each.default_branch for each in (self.project, self.repository) if each and each.default_branch]
        if followed:
            wanted = self._names(followed)
        else:
            wanted = self.ref == f"refs/heads/{defaults[0]}" if defaults else self.ref.startswith("refs/heads/")
        return None if wanted else f"The project follows {followed or 'the default branch'}."

    def deletes(self, followed: str | None) -> bool:
        """No host lets the default branch be deleted."""
        return followed is not None and self._is_deletion() and self._names(followed)

    def _is_deletion(self) -> bool:
        return bool(self.deleted or (self.after and not self.after.strip("0")))

    def _names(self, ref: str) -> bool:
        return self.ref in (ref, f"refs/heads/{ref}", f"refs/tags/{ref}")


class _CloudRef(msgspec.Struct):
    type: str
    name: str
    target: dict[str, Any] = {}

    @property
    def ref(self) -> str:
        return f"refs/{'tags' if self.type.endswith('tag') else 'heads'}/{self.name}"


class _CloudChange(msgspec.Struct):
    old: _CloudRef | None = None
    new: _CloudRef | None = None

    def as_push(self) -> Push:
        named = self.new or self.old
        before, after = (str(side.target.get("hash", "")) if side else None for side in (self.old, self.new))
        return Push(named.ref if named else "", before, after, deleted=self.new is None)


class _CloudChanges(msgspec.Struct):
    changes: Annotated[list[_CloudChange], msgspec.Meta(min_length=1)]


class _BitbucketCloudPush(msgspec.Struct):
    push: _CloudChanges


class _DataCenterChange(msgspec.Struct, rename="camel"):
    ref_id: str
    from_hash: str | None = None
    to_hash: str | None = None


class _BitbucketDataCenterPush(msgspec.Struct):
    changes: Annotated[list[_DataCenterChange], msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class Delivery:
    headers: Headers
    body: bytes
    is_form: bool

    @property
    def host(self) -> str | None:
        return next((host for host, header in _EVENT_HEADERS.items() if header in self.headers), None)

    @property
    def event(self) -> str:
        return self.headers[_EVENT_HEADERS[self.host]][:100] if self.host else ""

    @property
    def id(self) -> str | None:
        return next((self.headers[header][:100] for header in _ID_HEADERS if self.headers.get(header)), None)

    @property
    def json(self) -> bytes:
        if not self.is_form:
            return self.body
        try:
            fields = parse_qs(self.body.decode("latin-1"), encoding="latin-1", max_num_fields=20)
        except ValueError:
            return self.body
        return fields["payload"][0].encode("latin-1") if "payload" in fields else self.body

    def pushes(self) -> list[Push]:
        """One for each ref that moved: Bitbucket sends several at once. Raises `msgspec.DecodeError`."""
        if self.event == "repo:push":
            cloud = msgspec.json.decode(self.json, type=_BitbucketCloudPush)
            return [change.as_push() for change in cloud.push.changes]
        if self.event == "repo:refs_changed":
            changes = msgspec.json.decode(self.json, type=_BitbucketDataCenterPush).changes
            return [Push(change.ref_id, change.from_hash, change.to_hash) for change in changes]
        return [msgspec.json.decode(self.json, type=Push)] if self.event in _PUSH_EVENTS else []

    def pull_request(self) -> PullRequest | None:
        """Raises `msgspec.DecodeError`."""
        return read_pull_request(self.event, self.json)

    def is_signed_with(self, secret: str) -> bool:
        # Compared as bytes, since `compare_digest` raises on text that is not ASCII.
        return any(hmac.compare_digest(_bytes(given), wanted.encode()) for given, wanted in self._proofs(secret))

    def _proofs(self, secret: str) -> Iterator[tuple[str, str]]:
        """Each proof that came, with what it should be."""
        if token := self.headers.get("X-Gitlab-Token"):
            yield token, secret
        # GitHub puts SHA-1 in the header that Bitbucket uses for SHA-256.
        if signature := self.headers.get("X-Hub-Signature-256") or self.headers.get("X-Hub-Signature"):
            yield signature, "sha256=" + _sign(secret.encode(), self.body).hex()
        if signature := self.headers.get("X-Forgejo-Signature") or self.headers.get("X-Gitea-Signature"):
            # These hosts sign the JSON even when they send it in a form.
            yield signature, _sign(secret.encode(), self.json).hex()
        if wanted := self._standard_signature(secret):
            yield from ((signature, wanted) for signature in self.headers.get("webhook-signature", "").split())

    def _standard_signature(self, secret: str) -> str | None:
        """GitLab's signing token, which follows the Standard Webhooks specification."""
        sent = self.headers.get("webhook-timestamp", "")[:20]
        if not (sent.isascii() and sent.isdigit()) or abs(time.time() - int(sent)) > _CLOCK_TOLERANCE:
            return None
        try:
            key = base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()
        except ValueError:
            return None
        message = _bytes(f"{self.headers.get('webhook-id', '')}.{sent}.") + self.body
        return "v1," + base64.b64encode(_sign(key, message)).decode()


def _sign(key: bytes, message: bytes) -> bytes:
    return hmac.digest(key, message, "sha256")


def _bytes(header: str) -> bytes:
    return header.encode("latin-1", "replace")
