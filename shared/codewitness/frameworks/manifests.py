"""What each kind of manifest declares. A part that is not of the expected shape is passed over."""

from __future__ import annotations

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from codewitness.frameworks.deployment.documents import at

_REQUIREMENT = re.compile(
    r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+(?:\(?((?:[<>]|[=!~]=)[^;#\\)]*)\)?|@.*)?(?:[;#\\].*)?"
)
_EGG = re.compile(r"[#&]egg=([A-Za-z0-9][\w.-]*)")
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".txt")
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_NPM_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_GRADLE = re.compile(
    r"""(?:^|\{)[ \t]*(?:\w*(?:[iI]mplementation|[aA]pi|Only|Processor)|compile|testCompile|kapt|ksp)[ \t(]+"""
    r"""(?:platform[ (]+)?["']([\w.-]+:[\w.-]+)(?::([^"':@\n]+))?""",
    re.MULTILINE,
)
_GRADLE_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|/\*.*?(?:\*/|\Z)|//[^\n]*""", re.DOTALL)
_RUBY_COMMENT = re.compile(r"^=begin\b.*?(?:^=end\b|\Z)", re.MULTILINE | re.DOTALL)
_NODE_PROGRAM = re.compile(
    r"\b(?:node|nodemon|tsx|ts-node(?:-dev)?|bun)\s[^&|;]*?([\w./-]+\.[cm]?[jt]s)(?=\s*(?:$|[&|;]|\s))"
)
_PROPERTY = re.compile(r"\$\{([^{}]*)\}")
_MAX_NESTING, _MAX_VALUE = 4, 300
_GEM = re.compile(r"""^[ \t]*gem[ \t(]+["']([\w.-]+)["'](?:, *["']([^"'\n]+)["'])?""", re.MULTILINE)


class Dependency(NamedTuple):
    name: str
    version: str = ""
    imported_as: str = ""
    """The name that the manifest gives it for use in code, if that is another."""


class Manifest(NamedTuple):
    ecosystem: str
    own_name: str
    dependencies: list[Dependency]
    entry_points: Sequence[tuple[str, str]] = ()
    """Each as the manifest names it, with its role."""
    parent: str = ""
    """The name of the manifest that it inherits from."""
    inheritable: Mapping[str, str] = {}
    """Maven's properties, and the versions that it manages by the names of their dependencies."""


def read(path: str, text: str) -> Manifest | None:
    """None for a file that declares no dependencies, or is malformed."""
    name = path.rpartition("/")[2]
    reader = _READERS.get(name) or _READERS.get("*." + name.rpartition(".")[2])
    try:
        return reader(text) if reader else None
    except (ValueError, RecursionError, configparser.Error, ElementTree.ParseError):
        return None


def _table(data: Any, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := at(data, *keys), dict) else {}


def _string(data: Any, *keys: str) -> str:
    return found if isinstance(found := at(data, *keys), str) else ""


def _versioned(tables: Iterable[dict[str, Any]]) -> list[Dependency]:
    """From tables that map a name to a version, or to a table that holds one."""
    return [
        Dependency(name, _string(given) or _string(given, "version"))
        for table in tables
        for name, given in table.items()
    ]


def _requirements(lines: Any) -> Iterator[Dependency]:
    for line in lines if isinstance(lines, list) else ():
        text = _string(line).partition(" --")[0].strip()
        if (match := _REQUIREMENT.fullmatch(text)) and not match[1].endswith(_ARCHIVES):
            yield Dependency(match[1], "".join((match[2] or "").split()))
        elif not text.startswith("#") and (egg := _EGG.search(text)):
            yield Dependency(egg[1])


def _requirements_file(text: str) -> Manifest:
    return Manifest("pypi", "", list(_requirements(text.split("\n"))))


def _pyproject(text: str) -> Manifest:
    data = tomllib.loads(text)
    lists = [
        at(data, "project", "dependencies"),
        *_table(data, "project", "optional-dependencies").values(),
        *_table(data, "dependency-groups").values(),
        *_table(data, "tool", "pdm", "dev-dependencies").values(),
        at(data, "tool", "uv", "dev-dependencies"),
    ]
    poetry = _table(data, "tool", "poetry")
    tables = [_table(poetry, "dependencies"), _table(poetry, "dev-dependencies")]
    tables += [_table(group, "dependencies") for group in _table(poetry, "group").values()]
    found = [each for lines in lists for each in _requirements(lines)]
    found += [each for each in _versioned(tables) if each.name != "python"]
    return Manifest(
        "pypi", _string(data, "project", "name") or _string(poetry, "name"), found, _python_entry_points(data)
    )


def _python_entry_points(data: Any) -> list[tuple[str, str]]:
    project, poetry = _table(data, "project"), _table(data, "tool", "poetry")
    scripts = [_table(project, "scripts"), _table(project, "gui-scripts"), _table(poetry, "scripts")]
    plugins = [*_table(project, "entry-points").values(), *_table(poetry, "plugins").values()]
    return [
        (_string(target), role)
        for role, tables in (("script", scripts), ("plugin", plugins))
        for table in tables
        for target in _table(table).values()
    ]


def _setup_cfg(text: str) -> Manifest:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    blocks = [parser.get("options", key, fallback="") for key in ("install_requires", "tests_require")]
    if parser.has_section("options.extras_require"):
        blocks += parser["options.extras_require"].values()
    lines = [line for block in blocks for line in block.split("\n" if "\n" in block else ";")]
    groups = parser["options.entry_points"] if parser.has_section("options.entry_points") else {}
    entry_points = [
        (line.partition("=")[2], "script" if group.endswith("_scripts") else "plugin")
        for group, block in groups.items()
        for line in block.split("\n")
    ]
    return Manifest("pypi", parser.get("metadata", "name", fallback=""), list(_requirements(lines)), entry_points)


def _pipfile(text: str) -> Manifest:
    data = tomllib.loads(text)
    return Manifest("pypi", "", _versioned([_table(data, "packages"), _table(data, "dev-packages")]))


def _package_json(text: str) -> Manifest:
    data = json.loads(text)
    commands = [_string(data, "bin"), *map(_string, _table(data, "bin").values())]
    run = [found for script in _table(data, "scripts").values() for found in _NODE_PROGRAM.findall(_string(script))]
    entry_points = [(path, "script") for path in commands + run if path]
    if "@nestjs/core" in _table(data, "dependencies"):
        # `nest start` builds and runs this file.
        entry_points.append(("src/main.ts", "main"))
    return Manifest("npm", _string(data, "name"), _versioned(_table(data, key) for key in _NPM_TABLES), entry_points)


def _composer(text: str) -> Manifest:
    data = json.loads(text)
    found = _versioned([_table(data, "require"), _table(data, "require-dev")])
    # The rest are PHP itself and its extensions.
    return Manifest("composer", _string(data, "name"), [each for each in found if "/" in each.name])


def _go_mod(text: str) -> Manifest:
    own, block, found = "", "", []
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[1:] == ["("] or words == [")"]:
            block = words[0].strip(")")
            continue
        match [block, *words] if block else words:
            case ["module", name]:
                own = name
            case ["require", name, version] if not comment.strip().startswith("indirect"):
                found.append(Dependency(name, version))
    return Manifest("go", own, found)


def _cargo(text: str) -> Manifest:
    data = tomllib.loads(text)
    holders = [data, _table(data, "workspace"), *_table(data, "target").values()]
    found = [
        Dependency(_string(given, "package") or name, _string(given) or _string(given, "version"), name)
        for holder in holders
        for key in _CARGO_TABLES
        for name, given in _table(holder, key).items()
    ]
    return Manifest("cargo", _string(data, "package", "name"), found)


def _pom(text: str) -> Manifest:
    root = ElementTree.fromstring(text.lstrip())

    def field(element: ElementTree.Element, path: str) -> str:
        return (element.findtext("/".join("{*}" + step for step in path.split("/"))) or "").strip()

    def declared(element: ElementTree.Element) -> Dependency:
        group, artifact = field(element, "groupId"), field(element, "artifactId")
        return Dependency(f"{group}:{artifact}" if group and artifact else "", field(element, "version"))

    known = {each.tag.rpartition("}")[2]: (each.text or "").strip() for each in root.findall("{*}properties/*")}
    for key in ("groupId", "version"):
        known[f"project.parent.{key}"] = field(root, f"parent/{key}")
        known[f"project.{key}"] = field(root, key) or field(root, f"parent/{key}")
    listed = "{*}dependencies/{*}dependency"
    known |= {each.name: each.version for each in map(declared, root.findall("{*}dependencyManagement/" + listed))}
    found = list(map(declared, root.findall(listed) + root.findall("{*}profiles/{*}profile/" + listed)))
    own = f"{known['project.groupId']}:{field(root, 'artifactId')}"
    parent = f"{field(root, 'parent/groupId')}:{field(root, 'parent/artifactId')}"
    return Manifest("maven", own, found, parent=parent, inheritable=known)


def with_inheritance(manifest: Manifest, by_name: Mapping[str, Manifest]) -> list[Dependency]:
    """A Maven project's dependencies, with the properties and managed versions of its own and of its parents."""
    line = [manifest]
    while (parent := by_name.get(line[-1].parent)) and parent not in line:
        line.append(parent)
    known = {name: value for each in reversed(line) for name, value in each.inheritable.items()}

    def filled(text: str) -> str:
        for _ in range(_MAX_NESTING):
            text = _PROPERTY.sub(lambda found: known.get(found[1], found[0]), text)[:_MAX_VALUE]
        return text

    managed = {filled(name): version for name, version in known.items() if ":" in name}
    names = ((filled(each.name), each) for each in manifest.dependencies)
    return [each._replace(name=name, version=filled(each.version or managed.get(name, ""))) for name, each in names]


def _gradle(text: str) -> Manifest:
    return Manifest(
        "maven",
        "",
        [Dependency(*found) for found in _GRADLE.findall(_GRADLE_COMMENT.sub(lambda found: found[1] or "", text))],
    )


def _gemfile(text: str) -> Manifest:
    return Manifest("rubygems", "", [Dependency(*found) for found in _GEM.findall(_RUBY_COMMENT.sub("", text))])


def _csproj(text: str) -> Manifest:
    references = ElementTree.fromstring(text.lstrip()).findall(".//{*}PackageReference")
    found = [
        Dependency(each.get("Include", ""), each.get("Version") or each.findtext("{*}Version") or "")
        for each in references
    ]
    return Manifest("nuget", "", found)


def _pubspec(text: str) -> Manifest:
    own, section, indent, found = "", "", 0, []
    for margin, key, rest in re.findall(r"^( *)(\w+):([^#\n]*)", text, re.MULTILINE):
        value = rest.strip(" \t'\"")
        if not margin:
            section, indent = key, 0
            own = value if key == "name" else own
        elif section in ("dependencies", "dev_dependencies") and len(margin) == (indent := indent or len(margin)):
            found.append(Dependency(key, value))
    return Manifest("pub", own, found)


_READERS: dict[str, Callable[[str], Manifest]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "Pipfile": _pipfile,
    "*.txt": _requirements_file,
    "*.in": _requirements_file,
    "package.json": _package_json,
    "go.mod": _go_mod,
    "Cargo.toml": _cargo,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "composer.json": _composer,
    "Gemfile": _gemfile,
    "*.csproj": _csproj,
    "pubspec.yaml": _pubspec,
}
