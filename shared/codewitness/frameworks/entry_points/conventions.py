"""The entry points that languages and frameworks know by a name, a folder, a base class or a decorator."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codewitness.frameworks import classes
from codewitness.frameworks.terms import calls_in, decorators_of, export_bindings, imports, short
from codewitness.graph.facts import Op, Role
from codewitness.resolve.model import File, Symbol


class Convention(NamedTuple):
    """Each pattern that is given must match in full."""

    role: str
    languages: str
    path: str = ""
    name: str = ""
    """Its name after those of the classes around it, with dots."""
    decorator: str = ""
    """The package and last name, as in `click.command`, or the name as it is written."""
    base: str = ""
    """An ancestor outside the project, spelled likewise. It is that of the class, or of a method's class."""


HOOK = "hook"
"""The role of what a framework uses, though no run starts there."""
_JVM = "java kotlin scala"
_WEB = "javascript typescript"
_FOUND_BY_SCANNING = r"""
    AbstractValidator Profile I\w+Handler IPipelineBehavior IRequestPreProcessor ICarterModule IEntityTypeConfiguration
    IDesignTimeDbContextFactory ModelSnapshot PageModel ViewComponent TagHelper IHostingStartup
    Module IConsumer Endpoint(WithoutRequest)? MonoBehaviour
"""
"""The bases of classes that .NET's frameworks find by looking through an assembly."""
_CONVENTIONS = (
    Convention("main", "c cpp go rust kotlin dart", name="main"),
    Convention("main", _JVM, name=r".*\.main"),
    Convention("main", "csharp", name=r".*\.Main"),
    Convention("main", "swift scala", decorator="main|UIApplicationMain|NSApplicationMain"),
    Convention("command", "python", path=r".*management/commands/[^_/][^/]*", name="Command"),
    Convention(
        "command", "python", decorator=r"(click|typer|flask|rich_click)\.(command|group|callback)|.*\.(command|group)"
    ),
    Convention("command", "python", decorator=r"(invoke|fabric)\.task|nox\.session"),
    Convention("command", "php", name=r".*\.(handle|execute)", base=r"(Illuminate|Symfony)\.Command"),
    Convention("command", _JVM, name=r".*\.run", base=r".*\.(CommandLineRunner|ApplicationRunner)"),
    Convention("command", _JVM, decorator="ShellMethod"),
    Convention(
        "task", "python", decorator=r"(celery|huey|dramatiq|django_rq|rq)\.(\w*task|actor|job)|.*\.scheduled_job|task"
    ),
    Convention("task", _JVM, decorator="Scheduled|Async"),
    Convention("task", _JVM, name=r".*\.execute(Internal)?", base=r"org\.(Job|QuartzJobBean)"),
    Convention("task", _WEB, decorator="Cron|Interval|Timeout|Process"),
    Convention("task", _WEB, name=r".*\.process", base=r"\w+\.WorkerHost"),
    Convention("task", "ruby", path=r"(.*/)?app/(jobs|workers|sidekiq)/.*", name=r".*\.perform"),
    Convention("task", "php", name=r".*\.handle", base=r"Illuminate\.ShouldQueue"),
    Convention("task", "csharp", name=r".*\.(Execute|Start)Async", base=r".*\.(BackgroundService|IHostedService)"),
    Convention("function", "python", name="lambda_handler"),
    Convention("function", "csharp java", decorator="Function|FunctionName"),
    Convention("migration", "python", path=r"(.*/)?migrations/[^/]*", name="Migration"),
    Convention("migration", "python", path=r"(.*/)?(versions|migrations)/.*", name=r"(up|down)grade(_\w+)?"),
    Convention("migration", "ruby", path=r"(.*/)?db/\w*migrat\w*/.*", name=r"\w+"),
    Convention("migration", _WEB, path=r"(.*/)?(migrations?|seeds|seeders)/.*", name="up|down|seed"),
    Convention("migration", _WEB, name=r"\w+", base=r"typeorm\.MigrationInterface"),
    Convention("migration", "php csharp java", name=r"[\w.]+", base=r"(Illuminate|Microsoft|org)\.\w*Migration"),
    Convention(
        HOOK,
        "python",
        path=r"(.*/)?(gunicorn[^/]*|conf|setup|hatch_build|wagtail_hooks|sitecustomize)\.py",
        name=r"[^_]\w*",
    ),
    Convention(HOOK, "python", name="create_app|make_app|application|load_tests|pytest_\\w+|load_ipython_extension"),
    Convention(HOOK, "python", name=r"\w+", base=r"django\.AppConfig|scrapy\.\w*Spider|(locust|haystack)\.\w+"),
    Convention(HOOK, "ruby", name=r"([A-Z]\w*\.?)+", base=r"Rails(\.|::).*"),
    Convention(HOOK, "ruby", path=r"(.*/)?config/.*", name=".*"),
    Convention(HOOK, "ruby", path=r"(.*/)?app/(?!models|services|lib)\w+/.*", name=r"([A-Z]\w*\.?)+"),
    Convention(
        HOOK,
        "php",
        path=r"(.*/)?(database|app/(Providers|Policies|Listeners|Console|View|Livewire|Filament|Nova))/.*",
        name=r"([A-Z]\w*\.?)+",
    ),
    Convention(HOOK, "php", name=r".*\.((boot|initialize|scope)[A-Z]\w*|[gs]et\w+Attribute)"),
    Convention(HOOK, _JVM, name=r"\w+", base=r"org\.\w*(Repository|Configurer|Initializer)"),
    Convention(HOOK, _JVM, name=r"\w+Repository(Custom)?Impl"),
    Convention(HOOK, "csharp", name=r"[\w.]+", base=rf".*\.({'|'.join(_FOUND_BY_SCANNING.split())})"),
    Convention(HOOK, "csharp", name=r"(.*\.)?Startup(\.Configure\w*)?|.*Middleware\.Invoke(Async)?"),
    Convention(
        HOOK, "csharp", name=r".*\.(Deconstruct|Get(Async)?Enumerator|GetAwaiter|Dispose(Async)?|ShouldSerialize\w+)"
    ),
)
_OF_NODE = {
    "schedule": "node-cron",
    "scheduleJob": "node-schedule",
    "CronJob": "cron",
    "Worker": "bullmq",
    "process": "bull",
}
_SCHEDULERS = {
    "python": dict.fromkeys(("add_task", "add_job", "enqueue", "enqueue_in", "enqueue_at", "async_task", "cron"), ""),
    "go": {
        "AddFunc": "github.com/robfig/cron",
        "HandleFunc": "github.com/hibiken/asynq",
        "NewTask": "github.com/go-co-op",
    },
    "javascript": _OF_NODE,
    "typescript": _OF_NODE,
}
"""The calls that are given a function to run later, each with what its file must import if the name is a common one."""
_ROUTE_FILES = re.compile(
    r"(.*/)?(app/(.*/)?(page|layout|route|loading|error|global-error|not-found|template|default|sitemap|robots|manifest"
    r"|[\w-]*(icon|image))|pages/.*|routes/(.*/)?\+[^/]*|app/(routes/.*|root|entry\.\w+|.*\+api)|middleware|proxy"
    r"|instrumentation|hooks\.\w+|[^/]*\.(config|stories)|controllers/.*[_-]controller|netlify/functions/.*|gatsby-\w+)"
    r"\.[cm]?[jt]sx?"
)
"""Those of Next.js, Remix, SvelteKit, Stimulus, Storybook and build tools, which take whatever they export."""
_SCREENS = re.compile(r"(.*/)?app/.*\.[jt]sx")
"""Expo Router takes the default export of each."""


def starts(file: File) -> Iterator[tuple[str, str]]:
    """The id and the role of each."""
    if _is_a_program(file):
        yield file.id, "main"
    rules = [each for each in _rules_of(file.language) if not each.path or re.fullmatch(each.path, file.path)]
    any_name = re.compile("|".join(each.name for each in rules))
    exports_are_used = _ROUTE_FILES.fullmatch(file.path)
    if _SCREENS.fullmatch(file.path):
        yield from ((each.id, HOOK) for each in _default_exports(file))
    for symbol in filter(_is_code, file.symbols):
        name = symbol.nested_name.replace(file.policy.separator, ".")
        likely = rules if symbol.definition.decorators or any_name.fullmatch(name) else ()
        if rule := next((each for each in likely if _matches(each, symbol, name)), None):
            yield symbol.id, rule.role
        elif exports_are_used and symbol.definition.is_public and symbol.owner is None:
            yield symbol.id, HOOK


def scheduled(file: File) -> Iterator[str]:
    """The ids of the functions that the file hands to a scheduler or lists for a worker of arq."""
    schedulers = _SCHEDULERS.get(file.language, {})
    calls = [each for each in calls_in(file, schedulers) if imports(file, schedulers[each.method])]
    given = [argument for call in calls if not call.part(0).function() for argument in call.arguments]
    for settings in (each for each in classes.classes_in(file) if each.name == "WorkerSettings"):
        given += listed.items() if (listed := classes.attributes(settings).get("functions")) else []
    yield from (function.id for each in given if (function := each.function()))


def _default_exports(file: File) -> Iterator[Symbol]:
    for binding in export_bindings(file, "default") or ():
        if binding.definition >= 0 and _is_code(symbol := file.symbols[binding.definition]):
            yield symbol


def _is_code(symbol: Symbol) -> bool:
    return symbol.is_node and symbol.label != "Variable"


@cache
def _rules_of(language: str) -> list[Convention]:
    return [each for each in _CONVENTIONS if language in each.languages.split()]


def _matches(rule: Convention, symbol: Symbol, name: str) -> bool:
    if rule.decorator:
        return bool(symbol.definition.decorators) and any(
            re.fullmatch(rule.decorator, each) for each in _decorators(symbol)
        )
    if not re.fullmatch(rule.name, name):
        return False
    owner = symbol if symbol.label == "Class" else symbol.owner
    if not rule.base or owner is None:
        return not rule.base
    is_whole_class = rule.role in ("migration", HOOK)
    return (owner is symbol or not is_whole_class) and any(
        re.fullmatch(rule.base, each) for each in classes.outside_bases(owner)
    )


def _decorators(symbol: Symbol) -> Iterator[str]:
    for decorator in decorators_of(symbol):
        yield decorator.dotted
        yield from map(short, decorator.callee_names() or decorator.names())


def _is_a_program(file: File) -> bool:
    """Whether its top-level code is a main."""
    if file.language == "python":
        return file.stem == "__main__" or "__main__" in [file.exprs[at].text for at in file.facts.by_op[Op.STRING]]
    return file.language == "csharp" and any(_is_statement(file, at) for at in file.sites)


def _is_statement(file: File, call: int) -> bool:
    """Whether a call outside all definitions is one of C#'s top-level statements, and no attribute."""
    return file.scope_of(call).holder is None and file.exprs[file.exprs[call].parts[0]].role == Role.CALLEE
