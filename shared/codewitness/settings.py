"""Typed settings, read from `CODEWITNESS_*` variables and from a file that the user names."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from codewitness.errors import InvalidSettings
from codewitness.text.decoding import decode

PREFIX = "CODEWITNESS_"
FILE_VARIABLE = PREFIX + "ENV_FILE"

Count = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[int, msgspec.Meta(gt=0)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=7 * 86400)]

_SECRETS = ("llm_api_key", "embedding_api_key", "vector_api_key", "secret_key", "api_key")
_OURS = re.compile(r"CODE_?WITN?E?S*_", re.IGNORECASE)
"""The prefix, or a slip of it."""
_NOT_SETTINGS = (PREFIX + "TEST_", PREFIX + "SERVERS_")
"""The variables of the test suite and of `deploy/servers`."""
_SERVICE_LINK = re.compile(r"\w+_(?:SERVICE_(?:HOST|PORT\w*)=.*|PORT=(?:tcp|udp)://.*|PORT_\d+_(?:TCP|UDP)\w*=.*)")
"""What Kubernetes sets in every container for a service whose name starts with `codewitness`."""


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """Every setting. `docs/settings.md` says what each does."""

    home: Path = msgspec.field(default_factory=lambda: platformdirs.user_data_path("codewitness", appauthor=False))
    database_url: str | None = None
    broker_url: str | None = None
    graph_url: str | None = None
    vector_url: str | None = None
    vector_api_key: str | None = None
    graph_memory_mb: Positive = 2048

    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: str | None = None
    llm_timeout: Seconds = 120
    llm_retries: Count = 2
    llm_max_tokens: Positive = 8192
    llm_token_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    llm_sees_rows: bool = True
    max_repairs: Count = 3
    few_shot_count: Count = 6
    few_shot_seed: int = 0
    agent_max_steps: Count = 20
    agent_max_tokens: Positive = 400_000
    agent_timeout: Seconds = 300
    intent_threshold: Annotated[float, msgspec.Meta(ge=0)] = 0.8

    embeddings: bool = True
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_base_url: str | None = None
    embedding_api_key: str | None = None

    max_depth: Positive = 5
    max_result_rows: Positive = 100
    query_timeout: Seconds = 10
    strict: bool = False
    allowed_procedures: tuple[str, ...] = ()

    max_file_bytes: Positive = 2_000_000
    parse_timeout: Seconds = 10
    include_vendored: bool = False
    index_processes: Count = 0
    git_timeout: Seconds = 600

    local_sources: tuple[str, ...] = ()
    git_hosts: tuple[str, ...] = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
    secret_key: str | None = None
    max_body_bytes: Positive = 100_000
    max_question_length: Positive = 2000
    rate_limit: Count = 600
    max_queue_depth: Positive = 1000
    lease_seconds: Seconds = 30
    max_attempts: Positive = 3
    log_format: Literal["text", "json"] = "text"

    server_url: str | None = None
    api_key: str | None = None

    @classmethod
    def load(cls, env_file: str | os.PathLike[str] | None = None, **overrides: Any) -> Settings:
        """Read the settings. Keyword arguments beat the environment, which beats the file."""
        named = env_file or os.environ.get(FILE_VARIABLE)
        variables = {**(_read_file(Path(named)) if named else {}), **os.environ}
        _refuse_misspelt(variables)
        values: dict[str, Any] = {}
        for name in cls.__struct_fields__:
            if text := variables.get(PREFIX + name.upper(), "").strip():
                values[name] = _parse(name, text)
        return cls._checked(values | overrides)

    def replace(self, **changes: Any) -> Settings:
        """A copy with some values changed."""
        return self._checked(msgspec.structs.asdict(self) | changes)

    @classmethod
    def _checked(cls, values: dict[str, Any]) -> Settings:
        if unknown := sorted(set(values) - set(cls.__struct_fields__)):
            nearest = _nearest(unknown[0], cls.__struct_fields__)
            raise InvalidSettings(f"There is no setting named {unknown[0]}. Did you mean {nearest}?")
        try:
            settings = msgspec.convert(values, cls, strict=False, dec_hook=lambda kind, value: kind(value))
        except msgspec.ValidationError as error:
            problem, _, place = str(error).partition(" - at `$.")
            name = re.split(r"\W", place)[0]
            raise InvalidSettings(f"{PREFIX}{name.upper()} cannot be {values.get(name)!r}: {problem}.") from None
        try:
            return msgspec.structs.replace(settings, home=settings.home.expanduser().absolute())
        except RuntimeError:
            raise InvalidSettings(f"{PREFIX}HOME cannot be {settings.home}: that user has no home folder.") from None

    def as_environment(self) -> dict[str, str]:
        """The variables from which a child process loads these same settings."""
        values = {name: getattr(self, name) for name in self.__struct_fields__}
        return {
            PREFIX + name.upper(): (",".join(value) or ",") if isinstance(value, tuple) else str(value)
            for name, value in values.items()
            if value is not None
        }

    def __repr__(self) -> str:
        hidden = [name for name in self.__struct_fields__ if name in _SECRETS or name.endswith("_url")]
        shown = (f"{name}={getattr(self, name)!r}" for name in self.__struct_fields__ if name not in hidden)
        return f"Settings({', '.join(shown)})"


def _refuse_misspelt(variables: Mapping[str, str]) -> None:
    """Ignoring `CODEWITNESS_LLM_SEE_ROWS=false` would send source to the model."""
    known = [FILE_VARIABLE, *(PREFIX + name.upper() for name in Settings.__struct_fields__)]
    for name, value in sorted(variables.items()):
        if not _OURS.match(name) or name in known or name.startswith(_NOT_SETTINGS):
            continue
        if not _SERVICE_LINK.fullmatch(f"{name}={value}"):
            raise InvalidSettings(f"There is no setting named {name}. Did you mean {_nearest(name.upper(), known)}?")


def _nearest(name: str, known: Sequence[str]) -> str:
    import difflib

    return difflib.get_close_matches(name, known, n=1, cutoff=0)[0]


def _parse(name: str, text: str) -> Any:
    annotation = Settings.__annotations__[name]
    if annotation.startswith("tuple"):
        separators = "," + (os.pathsep if name == "local_sources" else "")
        return [part.strip() for part in re.split(f"[{separators}]", text) if part.strip()]
    if annotation == "bool":
        return {"yes": True, "on": True, "no": False, "off": False}.get(text.lower(), text)
    return text


def _read_file(path: Path) -> Mapping[str, str]:
    import io

    from dotenv.parser import parse_stream

    try:
        data = path.read_bytes()
    except OSError as error:
        raise InvalidSettings(f"The settings file {path} cannot be read: {error.strerror}.") from None
    text = decode(data)
    if text is None:
        raise InvalidSettings(f"The settings file {path} is not a text file.")
    values = {}
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None and _OURS.match(line.key)):
            written = line.original.string
            number = line.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            raise InvalidSettings(f"Line {number} of the settings file {path} is not of the form NAME=value.")
        if line.key and line.value is not None:
            values[line.key] = line.value
    return values
