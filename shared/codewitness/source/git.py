"""Runs git with a deadline and no prompt, and without any command that a repository's own config names."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from codewitness.errors import SourceError
from codewitness.source.urls import redact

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
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                ["git", "-C", self.folder, *arguments],
                env=self._variables(),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitFailed("git is not installed, or is not on PATH") from None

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
        text = errors.decode("utf-8", "replace")
        for secret in self.secrets:
            text = text.replace(secret, "***")
        lines = (line.removeprefix("fatal: ").strip() for line in text.splitlines() if not line.startswith("hint:"))
        message = "".join(filter(str.isprintable, " ".join(filter(None, lines))))
        return redact(message[: 4 * _MAX_MESSAGE])[:_MAX_MESSAGE].rstrip(".")


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End git with the transport helpers that it started."""
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
