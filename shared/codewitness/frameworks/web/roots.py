"""What an application puts before all its URLs, and the settings that fill in the rest."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from posixpath import basename, commonpath, dirname

from codewitness.frameworks.deployment.files import addresses_in
from codewitness.frameworks.django_settings import Settings
from codewitness.frameworks.web.findings import ANY, Configured, Endpoint, Finding, Root
from codewitness.graph.url_patterns import HOLE, Pattern, joined

_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::([^{}]*))?\}")
_PROPERTIES_FILE = re.compile(r"application(-.+)?\.(properties|ya?ml)")
_PREFIX_PROPERTIES = {
    "Spring": (
        "server.servlet.context-path",
        "server.context-path",
        "spring.webflux.base-path",
        "spring.mvc.servlet.path",
    ),
    "JAX-RS": ("server.servlet.context-path", "quarkus.http.root-path", "quarkus.rest.path", "quarkus.resteasy.path"),
    "Micronaut": ("micronaut.server.context-path",),
}
_MAX_NESTING = 4


class Roots:
    def __init__(self, findings: list[Finding], resources: Mapping[str, str]) -> None:
        self._resources = resources
        self._settings = Settings(findings)
        self._roots: dict[str, list[Root]] = defaultdict(list)
        self._configured: dict[str, set[str]] = defaultdict(set)
        for each in findings:
            if isinstance(each, Root):
                self._roots[each.framework].append(each)
            elif isinstance(each, Configured):
                self._configured[each.name].add(each.text)

    def urls(self, framework: str, endpoint: Endpoint, url: str) -> Iterator[str]:
        """The whole URLs of an endpoint, given the one that its routers give it."""
        root = self._root(framework, endpoint.path)
        prefix = "" if _is_excluded(root, endpoint.method, url) else root.prefix
        if framework in _PREFIX_PROPERTIES:
            properties = self._properties_for(endpoint.path)
            for name in reversed(_PREFIX_PROPERTIES[framework]):
                prefix = joined(properties.get(_relaxed(name), ""), prefix)
        versions = root.default_versions if endpoint.version is None else (endpoint.version,)
        for version in versions if root.version_prefix is not None else ("",):
            versioned = joined(prefix, f"{root.version_prefix}{version}" if version else "")
            whole = self._filled(joined(versioned, url), framework, endpoint.path)
            yield "/" + re.sub("//+", "/", whole).lstrip("/")

    def moved_by(self, framework: str, endpoint: Endpoint, prefix: str) -> str:
        """The file of a profile that gives an endpoint another URL than its default, if there is one."""
        if framework not in _PREFIX_PROPERTIES:
            return ""
        placeholders = (name for name, _ in _PLACEHOLDER.findall(prefix + endpoint.url))
        names = set(map(_relaxed, (*_PREFIX_PROPERTIES[framework], *placeholders)))
        defaults = self._properties_for(endpoint.path)
        for path, values in self._profiles:
            is_own = _is_within(endpoint.path, _module_of(path))
            if is_own and any(values[name] != defaults.get(name) for name in names.intersection(values)):
                return path
        return ""

    def is_left_out(self, key: str, path: str) -> bool:
        """Whether a URL configuration of Django's is other than the one that the settings name."""
        named = [f"/{each.text.replace('.', '/')}" for each in self._settings.named("ROOT_URLCONF", path)]
        module = "/" + key.removeprefix("Module:").removesuffix(".py/urlpatterns").removesuffix("/__init__")
        return bool(named) and not module.endswith(tuple(named))

    def _root(self, framework: str, path: str) -> Root:
        """That of the nearest application. Code outside all of them belongs to the only one, if they agree."""
        roots = self._roots.get(framework, [])
        around = [each for each in roots if _is_within(path, each.folder)]
        if around:
            return max(around, key=lambda each: (len(each.folder), len(each.prefix)))
        if len({each.prefix for each in roots}) > 1:
            return Root(framework, "", HOLE)
        return roots[0] if roots else Root(framework, "")

    def _filled(self, url: str, framework: str, path: str) -> str:
        def fill(placeholder: re.Match[str]) -> str:
            name, default = placeholder.groups()
            if framework in _PREFIX_PROPERTIES:
                value = self._properties_for(path).get(_relaxed(name), default)
                return HOLE if value is None else value
            texts = {each.text for each in self._settings.named(name, path)} | self._configured[name]
            return texts.pop() if len(texts) == 1 else HOLE

        for _ in range(_MAX_NESTING):
            url = _PLACEHOLDER.sub(fill, url)
        return _PLACEHOLDER.sub(HOLE, url)

    @cached_property
    def _modules(self) -> dict[str, dict[str, str]]:
        """The default profile's properties, by the folder of the module."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        seen = set()
        for path, values in self._profiles:
            # A file's first document is the default profile's.
            if basename(path).startswith("application.") and path not in seen:
                seen.add(path)
                found[_module_of(path)] = values | found[_module_of(path)]
        return found

    @cached_property
    def _profiles(self) -> list[tuple[str, dict[str, str]]]:
        """The path and the properties of each document of the settings files."""
        paths = (path for path in self._resources if _PROPERTIES_FILE.fullmatch(basename(path)))
        return [
            (path, {_relaxed(name): value for name, value in document.values.items()})
            for path in paths
            if not re.search(r"(^|/)src/\w*[tT]est\w*/", path)
            for document in addresses_in(self._resources[path]).settings
        ]

    def _properties_for(self, path: str) -> dict[str, str]:
        """A module with none of its own takes those of the one application in its build."""
        around = [folder for folder in self._modules if _is_within(path, folder)]
        if around:
            return self._modules[max(around, key=len)]
        builds = [each for each in self._resources if basename(each) in ("pom.xml", "build.gradle", "build.gradle.kts")]
        shared = {dirname(each) for each in builds}
        fellows = [folder for folder in self._modules if commonpath([folder, path]) in shared]
        return self._modules[fellows[0]] if len(fellows) == 1 else {}


def _is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _is_excluded(root: Root, method: str, url: str) -> bool:
    return any(own in (method, ANY) and Pattern.parse(pattern, False).fit(url) for own, pattern in root.excluded)


def _relaxed(name: str) -> str:
    """Spring takes `context-path` and `contextPath` for the same."""
    return name.replace("-", "").replace("_", "").lower()


def _module_of(settings: str) -> str:
    return re.sub(r"(^|/)(src/main/)?resources(/config)?$", "", dirname(settings))
