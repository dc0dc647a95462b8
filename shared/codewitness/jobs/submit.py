"""Where every surface hands in its requests. A request is checked and stored as a job; nothing runs here."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from codewitness.answer import Limit, Notice
from codewitness.errors import Conflict, Forbidden, InvalidInput, NotFound, SourceError, TooBusy
from codewitness.jobs.checking import check_text, checked_parameters, limited_to
from codewitness.records import audit, audit_log, erasure, jobs, projects, shares, views
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.jobs import Job

MAX_CYPHER_LENGTH = 20_000
MAX_PROJECTS = 2000
ALL_PROJECTS = "*"
"""Among the names of projects, all the indexed ones that the caller may see."""
MAX_SEARCH_LIMIT = 10_000


class Submitter:
    """One caller's requests."""

    def __init__(self, db: Database, caller: Caller, enqueue: Callable[[Job], None] | None = None) -> None:
        """Without `enqueue` the caller runs its jobs itself, and no rate or queue limit applies."""
        self.db = db
        self.caller = caller
        self._enqueue = enqueue

    def ask(
        self,
        question: str,
        names: Sequence[str] = (),
        *,
        limit: Limit | None = None,
        idempotency_key: str | None = None,
    ) -> Job:
        with self._logging_refusal("question", question, names):
            check_text("question", question, self.db.settings.max_question_length)
            chosen = self._choose(names)
            return self._submit("question", chosen, {"text": question, **limited_to(limit)}, idempotency_key)

    def cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        names: Sequence[str] = (),
        *,
        limit: Limit | None = None,
        idempotency_key: str | None = None,
    ) -> Job:
        with self._logging_refusal("cypher", query, names):
            check_text("query", query, MAX_CYPHER_LENGTH)
            request = {"text": query, "parameters": checked_parameters(parameters or {}), **limited_to(limit)}
            return self._submit("cypher", self._choose(names), request, idempotency_key)

    def search(
        self, text: str, names: Sequence[str] = (), limit: Limit = 10, *, idempotency_key: str | None = None
    ) -> Job:
        with self._logging_refusal("search", text, names):
            check_text("search text", text, self.db.settings.max_question_length)
            limit = MAX_SEARCH_LIMIT if limit == "all" else limit
            if not 1 <= limit <= MAX_SEARCH_LIMIT:
                raise InvalidInput(f"The limit must be from 1 to {MAX_SEARCH_LIMIT:,}.")
            return self._submit("search", self._choose(names), {"text": text, "limit": limit}, idempotency_key)

    def analyse(
        self, name: str, arguments: Mapping[str, Any], names: Sequence[str] = (), *, idempotency_key: str | None = None
    ) -> Job:
        """`limit` among the arguments is the row limit, and for a ranking also how many it asks for."""
        from codewitness import analyses

        text = f"{name}({', '.join(f'{key}={value}' for key, value in arguments.items())})"
        with self._logging_refusal("analysis", text, names):
            check_text("analysis with its arguments", text, MAX_CYPHER_LENGTH)
            own = {key: value for key, value in arguments.items() if key != "limit"}
            limit = arguments.get("limit")
            if limit != "all" and analyses.takes(name, "limit"):
                own["limit"] = limit
            request = {
                "text": text,
                "name": name,
                "arguments": analyses.check_arguments(name, own),
                **limited_to(limit),
            }
            return self._submit("analysis", self._choose(names), request, idempotency_key)

    def replay(
        self,
        record_id: str,
        *,
        latest: bool = False,
        limit: Limit | str | None = None,
        idempotency_key: str | None = None,
    ) -> Job:
        """Run a record's query again at its own commits, or with `latest` ask again at today's."""
        original = views.visible_query(self.db, self.caller, record_id)
        if not original.ended:
            raise Conflict("That question has not been answered yet, so there is nothing to replay.")
        request = views.request_of(self.db, original)
        if request is None or self._replays_erased(request):
            raise Conflict("The text of that record was erased, so it cannot be replayed.")
        if latest:
            self._choose(original.projects)
            if [projects.get(self.db, self.caller, name).id for name in original.projects] != original.project_ids:
                raise Conflict("That record's project was deleted, and another has its name. Ask the question anew.")
        request = {"text": request["text"], "replay_of": original.id, "latest": latest, **limited_to(limit)}
        return self._submit("replay", original.projects, request, idempotency_key)

    def _replays_erased(self, request: dict[str, Any] | None) -> bool:
        """An earlier release left the replays of what it erased."""
        while request and "replay_of" in request and (earlier := jobs.find(self.db, request["replay_of"])):
            request = views.request_of(self.db, earlier)
        return request is None

    def share(self, record_id: str, *, is_shared: bool = True) -> shares.Share | None:
        """Open a record to the keys that cover its projects, or close it again."""
        job = views.visible_query(self.db, self.caller, record_id)
        if not shares.may_share(self.caller, job):
            raise Forbidden("Only an admin, or the member who asked, may share a record or stop sharing it.")
        if job.is_about_a_project:
            raise Conflict("Every key of its project can already read the record of a push or a pull request.")
        if not job.ended:
            raise Conflict("That question has not been answered yet, so there is nothing to share.")
        if is_shared != (shares.find(self.db, job) is not None):
            if is_shared:
                self._check_jobless_rate()
            shares.log(self.db, self.caller, job, is_shared=is_shared)
        return shares.find(self.db, job)

    def index(self, project: str, trigger: str, *, vectors: bool = True) -> Job:
        """Bring a project up to date. If a run is already waiting, that one is returned."""
        self.caller.require("index projects", "admin")
        name = projects.get(self.db, self.caller, project).name
        return self._store("index", [name], {"trigger": trigger, "vectors": vectors})

    def fail_update(self, project: str, reason: str) -> None:
        """Log a push that cannot be indexed as a failed run, so that answers say they may be out of date."""
        if any(job.projects == [project] and job.status == "queued" for job in jobs.unfinished(self.db, "index")):
            return  # That run will find out for itself.
        job = self._store("index", [project], {"trigger": "push", "vectors": True})
        jobs.cancel(self.db, job, views.stopped(job, "failed", Notice(SourceError.code, reason)))

    def maintain(self, kind: str, project: str) -> Job:
        """A `rebuild`, `scrub` or `embed` job, which the service starts of its own accord."""
        return self._store(kind, [project], {})

    def record_impact(self, project: str, base: str, head: str) -> Job:
        """Work out what a range of commits changed, and keep the answer in the log."""
        text = f"What changed from {base[:12]} to {head[:12]}?"
        return self._follow_up("impact", project, text, "changes", {"base": base, "head": head})

    def record_check(self, project: str) -> Job:
        return self._follow_up("check", project, "Are the rules kept?", "check", {})

    def record_review(self, project: str, number: int, base: str, head: str) -> Job:
        """Review a pull request. `head` is a ref of the project's own source, whose snapshot stays as it is."""
        text = f"Review pull request {number} into {base.removeprefix('refs/heads/')}."
        return self._follow_up("review", project, text, "review", {"base": base, "head": head})

    def _follow_up(self, kind: str, project: str, text: str, name: str, arguments: dict[str, str]) -> Job:
        return self._store(kind, [project], {"text": text, "name": name, "arguments": arguments, "limited": False})

    def delete_project(self, project: str) -> Job:
        """Hide a project and queue the removal of its data. A deletion that failed can be asked for again."""
        self.caller.require("delete projects", "admin")
        is_repeat = self.caller.sees_project(project) and projects.is_deleting(self.db, project)
        name = project if is_repeat else projects.get(self.db, self.caller, project).name
        for job in jobs.unfinished(self.db, "index", "rebuild", "scrub", "embed"):
            if job.projects == [name]:
                self._cancel(job, "The project was deleted.")
        with self.db.write() as connection:
            job = jobs.add(connection, self.db, self.caller.id, "delete", [name], {})
            projects.mark_deleting(connection, self.caller, name)
        return self._sent(job)

    def erase(self, seq: int, reason: str) -> tuple[list[int], list[Job]]:
        """Erase an event's text. Returns the events erased, and the jobs that clear what the other stores kept."""
        self.end_abandoned()
        erased = erasure.erase(self.db, self.caller, seq, reason)
        names = audit_log.event(self.db, self.caller, seq).projects
        return erased, self._scrub(lambda name: name in names and self.caller.sees_project(name))

    def retain(self, days: float) -> tuple[int, list[Job]]:
        """Erase the text of all older events. Returns how many there were, and jobs as `erase` does."""
        if not days >= 0:
            raise InvalidInput("The number of days to keep cannot be negative.")
        self.end_abandoned()
        return erasure.erase_before(self.db, self.caller, time.time() - days * 86400), self._scrub(lambda _: True)

    def _scrub(self, is_chosen: Callable[[str], bool]) -> list[Job]:
        return [self.maintain("scrub", name) for name in projects.with_remnants(self.db) if is_chosen(name)]

    def end_abandoned(self) -> None:
        """Log the questions whose process was killed. Until then their text is out of an erasure's reach."""
        for job in jobs.abandoned(self.db):
            self._cancel(job, "The process that asked was stopped.")

    def cancel(self, job_id: str) -> Job:
        job = views.visible_job(self.db, self.caller, job_id)
        if job.caller != self.caller.id:
            self.caller.require("cancel the jobs of others", "admin")
        if job.kind == "delete" or not self._cancel(job, f"Cancelled by {self.caller.id}."):
            raise Conflict("That job has already ended, or cannot be stopped.")
        return views.visible_job(self.db, self.caller, job_id)

    def _cancel(self, job: Job, reason: str) -> bool:
        return jobs.cancel(self.db, job, views.stopped(job, "cancelled", Notice("cancelled", reason)))

    def _choose(self, names: Sequence[str]) -> list[str]:
        self.caller.require("ask questions", "admin", "member")
        if ALL_PROJECTS in names:
            indexed = [project.name for project in projects.visible(self.db, self.caller) if project.commit]
            names = list(dict.fromkeys([*indexed, *(name for name in names if name != ALL_PROJECTS)]))
        if len(names) > MAX_PROJECTS:
            raise InvalidInput(f"A question may name at most {MAX_PROJECTS:,} projects.")
        return [project.name for project in projects.choose(self.db, self.caller, names)]

    def _submit(self, kind: str, names: list[str], request: dict[str, Any], key: str | None = None) -> Job:
        request["limited"] = self.caller.projects is not None
        digest = hashlib.sha256(json.dumps([self.caller.id, key]).encode()).hexdigest() if key else None
        job = jobs.find_by_key(self.db, digest) if digest else None
        if job is None:
            self._check_load()
            job = self._store(kind, names, request, digest)
        if digest and (job.projects != names or views.request_of(self.db, job) not in (request, None)):
            raise InvalidInput("That Idempotency-Key was used for another request. Send a new key with a new request.")
        return job

    def _check_load(self) -> None:
        if self._enqueue is None:
            return
        depth, rate = jobs.load(self.db, self.caller.id)
        self._check_rate(rate)
        if depth >= self.db.settings.max_queue_depth:
            raise TooBusy(f"{depth} jobs are waiting, which is the limit. Try again shortly.")

    def _check_jobless_rate(self) -> None:
        """A refusal or a share makes no job, but it does grow the log."""
        if self._enqueue:
            self._check_rate(jobs.jobless_requests(self.db, self.caller.id))

    def _check_rate(self, rate: int) -> None:
        limit = self.db.settings.rate_limit
        if limit and rate >= limit:
            raise TooBusy(f"This key has made {limit} requests in a minute, its limit. Try again shortly.")

    def _store(self, kind: str, names: list[str], request: dict[str, Any], key: str | None = None) -> Job:
        with self.db.write() as connection:
            job = jobs.add(connection, self.db, self.caller.id, kind, names, request, key)
        return self._sent(job)

    def _sent(self, job: Job) -> Job:
        if self._enqueue:
            self._enqueue(job)
        return job

    @contextmanager
    def _logging_refusal(self, kind: str, text: str, names: Sequence[str]) -> Iterator[None]:
        try:
            yield
        except (InvalidInput, NotFound) as error:
            self._check_jobless_rate()
            payload = {"error": Notice(error.code, str(error))}
            meant = self._meant(names)
            with self.db.write() as connection:
                audit.append(
                    connection, kind, self.caller.id, "", str(text), payload, projects=meant, outcome="refused"
                )
            raise

    def _meant(self, names: Sequence[str]) -> list[str]:
        """The projects that a refused request was about, of those that the caller may see."""
        known = projects.visible(self.db, self.caller)
        if names:
            return [project.name for project in known if project.name in names]
        candidates = [project for project in known if project.commit] or known
        return [candidates[0].name] if len(candidates) == 1 else []
