"""Failures that a user can act on. Each has a stable `code` and a message that says what to do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class CodewitnessError(Exception):
    """The base of every failure that codewitness reports."""

    code = "error"
    record: Any = None
    """The `Record`, where the failure ended a question."""
    field: str | None = None
    """The part of a request or form that is at fault, where that is known."""


class InvalidInput(CodewitnessError, ValueError):
    """A question, name, parameter or other input is empty, too large or malformed."""

    code = "invalid_input"


class InvalidSettings(CodewitnessError):
    """A setting has a value that cannot be used."""

    code = "invalid_settings"


class SecretKeyLost(InvalidSettings):
    """Stored credentials or webhook secrets cannot be decrypted with the secret key at hand."""

    code = "secret_key_lost"


class NotFound(CodewitnessError, LookupError):
    """No such record, job, key or file exists, or the caller may not see it."""

    code = "not_found"


class UnknownProject(NotFound):
    """No project has that name, or it has not been indexed yet."""

    code = "unknown_project"


class Forbidden(CodewitnessError):
    """The caller's role does not allow the action."""

    code = "forbidden"


class Conflict(CodewitnessError):
    """The action clashes with what already exists."""

    code = "conflict"


class TooBusy(CodewitnessError):
    """A rate or queue limit was reached."""

    code = "too_busy"


class SourceError(CodewitnessError):
    """A folder or git repository cannot be read."""

    code = "source_error"


class StoreUnavailable(CodewitnessError):
    """A database, the broker or a store is down. Jobs that meet this are tried again."""

    code = "store_unavailable"
    is_worth_waiting = True


class SnapshotGone(CodewitnessError):
    """The derived data of a snapshot is missing, or was replaced while it was being read."""

    code = "snapshot_gone"


class DamagedSource(CodewitnessError):
    """Source that is stored in the database no longer matches its digest."""

    code = "damaged_source"


class TooLarge(CodewitnessError):
    """A row or a record is past its limit in bytes."""

    code = "too_large"


class LeaseLost(CodewitnessError):
    """The job was cancelled or given to another worker, so this one must not publish."""

    code = "lease_lost"


class QueryFailed(CodewitnessError):
    """The graph engine refused or could not finish a query."""

    code = "query_failed"


class QueryTimeout(QueryFailed):
    """A query was stopped at its deadline."""

    code = "query_timeout"


class ModelError(CodewitnessError):
    """The model server is not set, is down, is too slow or gave an unusable reply."""

    code = "model_error"


MISTAKES = (InvalidInput, SourceError, Conflict, Forbidden)
"""The failures that another value in the request can mend."""


@contextmanager
def about_field(name: str | None) -> Iterator[None]:
    """Put a mistake in the block down to that part of the request."""
    try:
        yield
    except MISTAKES as error:
        error.field = name
        raise


def error_for(code: str, message: str) -> CodewitnessError:
    """The exception behind a recorded failure."""
    kinds: list[type[CodewitnessError]] = [CodewitnessError]
    for kind in kinds:
        if kind.code == code:
            return kind(message)
        kinds.extend(kind.__subclasses__())
    error = CodewitnessError(message)
    error.code = code
    return error
