"""Runs git with a deadline and no prompt, and without any command that a repository's own config names."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from codewitness.errors import SourceError
from codewitness.text.redaction import redact

_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "http.followRedirects": "false",
}
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # A partial clone would fetch a missing object through whatever transport its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
# Any other GIT_ variable may point at another repository (as it does inside a hook), or trace a credential.
_INHERITED = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH", "GIT_CEILING_", "GIT_CONFIG_")
_MAX_MESSAGE = 500
_OLDEST = (2, 31)
"""Earlier releases ignore settings in the environment, so they would drop the token and run a repository's hooks."""
_MISSING_FROM_PARTIAL_CLONE = re.compile(
    rb"promisor remote|lazy fetching disabled|transport '\w+' not allowed.*fetch", re.S
)
PARTIAL_CLONE = (
    "This is a partial clone, which lacks the files of that revision. Index the repository's URL instead, "
    "or fetch them with `git fetch --refetch --no-filter`"
)


class GitFailed(SourceError):
    """Git ran and reported an error."""


@dataclass(frozen=True)
class Git:
    """The git program, run in one folder. Settings travel in the environment, so no secret reaches argv or disk."""

    folder: Path
    timeout: float
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """The standard output of a command."""
        with self._start(arguments) as process:
            try:
                output, errors = process.communicate(stdin, self.timeout)
            except subprocess.TimeoutExpired:
                raise SourceError(
                    f"git {arguments[0]} was stopped after {self.timeout:g} s. "
                    "Check that the host answers, or raise CODEWITNESS_GIT_TIMEOUT."
                ) from None
            finally:
                if process.returncode is None:
                    _kill(process)
        if process.returncode:
            raise GitFailed(self._explain(errors) or f"git {arguments[0]} ended with status {process.returncode}")
        return output

    def commit_of(self, revision: str) -> str | None:
        """The full id of the commit that a revision names, if it names one."""
        try:
            output = self.run("rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}")
        except GitFailed:
            return None
        commit = output.decode().strip()
        return commit if commit.isalnum() else None

    def _start(self, arguments: tuple[str, ...]) -> subprocess.Popen[bytes]:
        git_version()
        pipe = subprocess.PIPE
        command = ["git", "-C", os.fspath(self.folder), *arguments]
        return subprocess.Popen(
            command, env=self._variables(), stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )

    def _variables(self) -> dict[str, str]:
        variables = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_INHERITED) or not name.startswith(("GIT_", "CODEWITNESS_"))
        }
        variables.pop("GIT_CONFIG_PARAMETERS", None)
        inherited = variables.get("GIT_CONFIG_COUNT", "")
        count = int(inherited) if inherited.isdecimal() else 0
        for key, value in {**_CONFIG, **self.config}.items():
            variables |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        return {**variables, **_ENVIRONMENT, **self.environment, "GIT_CONFIG_COUNT": str(count)}

    def _explain(self, errors: bytes) -> str:
        if _MISSING_FROM_PARTIAL_CLONE.search(errors):
            return PARTIAL_CLONE
        text = errors.decode("utf-8", "replace")
        for secret in self.secrets:
            text = text.replace(secret, "***")
        lines = (line.removeprefix("fatal: ").strip() for line in text.splitlines() if not line.startswith("hint:"))
        message = "".join(filter(str.isprintable, " ".join(filter(None, lines))))
        return redact(message[: 4 * _MAX_MESSAGE])[:_MAX_MESSAGE].rstrip(".")


def git_version() -> str:
    """What `git --version` says. Raises `GitFailed` if git is missing or too old."""
    return _version_on(os.environ.get("PATH"))


@cache
def _version_on(path: str | None) -> str:
    try:
        said = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        raise GitFailed("git is not installed, or is not on PATH") from None
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < _OLDEST:
        raise GitFailed(f"{said} is too old: install git {_OLDEST[0]}.{_OLDEST[1]} or later")
    return said


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End git with the transport helpers that it started."""
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
