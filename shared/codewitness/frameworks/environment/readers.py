"""The calls and subscripts by which each language and library reads the environment."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks import classes
from codewitness.frameworks.terms import HOLE, SCRIPTS, Term, calls_in, imports, terms_in
from codewitness.graph.facts import Op, Role
from codewitness.resolve.model import File

Read = tuple[Term, Term | str]
"""The expression that reads, with the name or the expression for it."""

_TABLES = frozenset({"os.environ", "process.env", "Bun.env", "import.meta.env"})
_READERS = frozenset(
    """
    os.getenv os.environ.get os.environ.pop os.environ.setdefault decouple.config Deno.env.get Deno.env.has
    os.Getenv os.LookupEnv syscall.Getenv java.lang.System.getenv System.Environment.GetEnvironmentVariable
    std::env::var std::env::var_os dotenv::var dotenvy::var
    """.split()  # noqa: SIM905
)
_C_READERS = r"(std\.)?(secure_|_w)?getenv"
_UNRESOLVED_READERS = {
    "c": _C_READERS,
    "cpp": _C_READERS + r"|qgetenv|qEnvironmentVariable\w*",
    "php": r"getenv|env|Env\.get",
    "ruby": r"ENV\.(fetch|key\?|has_key\?|include\?)",
    "kotlin": r"System\.getenv(\.get\w*)?",
    "scala": r"System\.getenv|(scala\.)?sys\.env(\.(get|getOrElse|contains))?|(.*\.)?Properties\.envOr\w+",
    "swift": r"getenv|Environment\.get",
    "dart": r"Platform\.environment\.containsKey|dotenv\.(get|maybeGet)",
    "lua": r"os\.getenv",
}
"""In the languages whose libraries the resolver does not know, the callees as they are written."""
_UNRESOLVED_TABLES = {
    "php": r"\$_ENV",
    "ruby": "ENV",
    "kotlin": r"System\.getenv",
    "swift": "environment",
    "dart": "environment|env",
}
_ENV_OBJECTS = frozenset({"environ.Env", "environ.FileAwareEnv", "environs.Env", "starlette.Config", "decouple.Config"})
_SUGGESTS_AN_ENV_OBJECT = re.compile("env|config", re.IGNORECASE)
_DEFAULT_NAMES = {
    "db": "DATABASE_URL",
    "db_url": "DATABASE_URL",
    "cache": "CACHE_URL",
    "cache_url": "CACHE_URL",
    "email": "EMAIL_URL",
    "email_url": "EMAIL_URL",
    "search_url": "SEARCH_URL",
}
"""What django-environ's methods read if they are given no name."""
_CONFIGURATION = re.compile(
    r"@nestjs/config\.ConfigService|.*\.IConfiguration\w*|.*\.ConfigurationManager|org\.springframework\..*Environment"
)
"""Types that look a key up in the environment among other places. The key counts if it is spelled like a variable."""
_LOOKUPS = frozenset({"get", "getOrThrow", "getProperty", "getRequiredProperty", "GetValue", "GetRequiredValue"})
_MAP_LOOKUPS = frozenset({"get", "getOrDefault", "containsKey"})
_PARSERS = frozenset({"parse", "safeParse", "validate", "cleanEnv", "plainToInstance", "plainToClass", "createEnv"})
_CONVENTIONAL_NAME = re.compile(r"[A-Z][A-Z0-9_]+")


def is_conventional(name: str) -> bool:
    return bool(_CONVENTIONAL_NAME.fullmatch(name))


def placeholders(text: str) -> list[str]:
    """The variables among Spring's `${NAME}` and `${NAME:default}`."""
    return sorted(set(filter(is_conventional, re.findall(r"\$\{(\w+)[:}]", text))))


def reads(file: File) -> Iterator[Read]:
    if file.language in _UNRESOLVED_READERS:
        yield from _as_written(file)
    else:
        yield from ((call, key) for call, key in _called(file) if key is not None)
        yield from _looked_up(file)
    if file.language in ("java", "kotlin"):
        annotations = (each for each in terms_in(file, Op.CALL) if each.method == "Value")
        yield from ((each, name) for each in annotations for name in placeholders(each.parts[-1].text()))


def _as_written(file: File) -> Iterator[Read]:
    calls, tables = (re.compile(each.get(file.language, "(?!)")) for each in (_UNRESOLVED_READERS, _UNRESOLVED_TABLES))
    for at, expr in enumerate(file.exprs):
        if expr.op == Op.SUBSCRIPT:
            is_read = bool(tables.fullmatch(file.dotted(at)))
        elif at in file.sites and not file.sites[at].functions and file.exprs[expr.parts[0]].op != Op.CALL:
            is_read = bool(calls.fullmatch(file.dotted(at).strip(":.")))
        else:
            continue
        if is_read and len(expr.parts) > 1:
            key = Term(file, expr.parts[1])
            yield Term(file, at), key.part(0) if key.op == Op.KEYWORD else key


def _called(file: File) -> Iterator[tuple[Term, Term | str | None]]:
    """The calls that may read, each with its name if it does."""
    for at, site in file.sites.items():
        if not _READERS.isdisjoint(site.externals):
            call = Term(file, at)
            yield call, call.argument(0, "key", "option")
    if file.language == "python":
        yield from _on_env_objects(file)
        return
    for call in calls_in(file, _MAP_LOOKUPS) if file.language == "java" else ():
        if "java.lang.System.getenv" in call.receiver.origin().callee_names():
            yield call, call.argument(0)
    for call in calls_in(file, _LOOKUPS):
        yield call, _configuration_key(call.receiver, call.argument(0))
    for call in calls_in(file, _PARSERS) if file.language in SCRIPTS else ():
        yield from ((call, name) for name in _parsed_names(call))
    if file.language == "go":
        yield from _of_viper(file)
    for call in calls_in(file, ("env",)) if file.language == "rust" and imports(file, "clap") else ():
        # With a second argument, it sets a variable for a child process.
        yield call, call.argument(0) if len(call.arguments) == 1 else None


def _of_viper(file: File) -> Iterator[Read]:
    """Unless it is named, a variable is a key in capitals after a prefix that any file may set."""
    for call in calls_in(file, ("AutomaticEnv", "BindEnv", "MustBindEnv")):
        if not call.site.functions:
            named = [each.text() for each in call.arguments[1:]]
            yield from ((call, name) for name in named or [HOLE])


def _on_env_objects(file: File) -> Iterator[tuple[Term, Term | str | None]]:
    """As in `env("DEBUG")` and `env.bool("DEBUG")`."""
    likely = set(filter(_SUGGESTS_AN_ENV_OBJECT.search, file.facts.words))
    for call in calls_in(file) if likely else ():
        if "dj_database_url.config" in call.site.externals:
            yield call, call.argument(0, "env") or "DATABASE_URL"
            continue
        receiver = call.receiver
        holder = receiver if receiver.at else call.part(0)
        if holder.expr.text in likely and holder.types() & _ENV_OBJECTS:
            yield call, _key_of_env_object(call)


def _key_of_env_object(call: Term) -> Term | str | None:
    if call.method in ("read_env", "prefixed", "seal", "dump", "add_parser"):
        return None
    return call.argument(0, "var", "name", "key") or _DEFAULT_NAMES.get(call.method)


def _configuration_key(holder: Term, key: Term | None) -> Term | None:
    is_likely = key is not None and key.op == Op.STRING and is_conventional(key.expr.text)
    return key if is_likely and any(map(_CONFIGURATION.fullmatch, holder.type_names())) else None


def _parsed_names(call: Term) -> list[str]:
    """The keys of a schema that is given the whole environment, as with Zod and envalid."""
    if call.method == "createEnv":
        groups = classes.entries(call.argument(0))
        return [name for group in ("server", "client", "shared") for name in classes.entries(groups.get(group))]
    if not any(map(_is_table, call.arguments)):
        return []
    schema = call.receiver.origin()
    while schema.is_call and schema.method != "object":
        schema = schema.receiver.origin() if schema.receiver.is_call else schema.beside(0)
    fields = call.argument(1) if call.method == "cleanEnv" else classes.option(schema, 0)
    return list(classes.entries(fields)) or [HOLE]


def _looked_up(file: File) -> Iterator[Read]:
    if file.facts.words.isdisjoint(("env", "environ", "env!", "option_env!")) and file.language != "csharp":
        return
    written = set(file.facts.written)
    for term in terms_in(file, Op.SUBSCRIPT, Op.BINARY, Op.ATTRIBUTE, Op.SPECIAL):
        if term.at not in written and (key := _key_in(term)) is not None:
            yield term, key


def _key_in(term: Term) -> Term | str | None:
    expr = term.expr
    if expr.op == Op.SUBSCRIPT:
        return term.part(1) if _is_table(term.part(0)) else _configuration_key(term.part(0), term.part(1))
    if expr.op == Op.BINARY and expr.text == "in":
        return term.part(0) if _is_table(term.part(1)) else None
    if expr.op == Op.ATTRIBUTE and expr.role != Role.CALLEE and term.file.language in SCRIPTS:
        return expr.text if _is_table(term.part(0)) else None
    return term.part(0) if expr.op == Op.SPECIAL and expr.text in ("env!", "option_env!") else None


def _is_table(term: Term) -> bool:
    return not _TABLES.isdisjoint(term.names())
