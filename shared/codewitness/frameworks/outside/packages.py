"""The packages that a project provides and requires, by the names that their registries know."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from posixpath import basename, dirname, splitext

import msgspec

from codewitness.frameworks import manifests
from codewitness.frameworks.terms import calls_in, text_of
from codewitness.graph.ports import Package, Ports
from codewitness.resolve.model import File
from codewitness.resolve.values import Namespace
from codewitness.text.lenient_json import read_json

_VERSION = re.compile(r"""(?m)(?:^\s*"?version"?\s*[=:]\s*["']?|<(?:Package)?Version>)(\d[\w.+-]*)""")
_POM_VERSION = re.compile(r"<version>(\d[\w.+-]*)<")
_POM_PARENT = re.compile(r"<parent>.*?</parent>", re.DOTALL)
_GROUP = re.compile(r"""^\s*group\s*=?\s*["']([\w.-]+)["']""", re.MULTILINE)
_PACKAGE_ID = re.compile(r"<PackageId>([\w.-]+)<")


class Setup(msgspec.Struct, array_like=True, tag=True):
    """What a `setup.py` declares."""

    provided: Package
    required: list[Package]


def find(file: File) -> Iterator[Setup]:
    for call in calls_in(file, {"setup"}) if file.basename == "setup.py" else ():
        listed = call.argument(None, "install_requires")
        declared = manifests.read("requirements.txt", "\n".join(map(text_of, listed.items() if listed else ())))
        required = (
            [Package("pypi", each.name, each.version, file.path) for each in declared.dependencies] if declared else []
        )
        version = text_of(call.argument(None, "version")).strip("\0")
        yield Setup(Package("pypi", text_of(call.argument(None, "name")), version, file.path), required)


def add_packages(ports: Ports, project: str, files: Mapping[str, str], setups: list[Setup]) -> None:
    for path, text in files.items():
        if (manifest := manifests.read(path, text)) is None:
            continue
        if name := manifest.own_name or _unstated_name(project, path, files):
            ports.provided.append(Package(manifest.ecosystem, name, _version(path, text), path))
        ports.required += [
            Package(manifest.ecosystem, each.name, each.version, path) for each in manifest.dependencies if each.name
        ]
    for setup in setups:
        ports.provided.append(setup.provided)
        ports.required += setup.required


def _unstated_name(project: str, path: str, files: Mapping[str, str]) -> str:
    """NuGet names a package after its project file, and Gradle an artifact after its folder."""
    name = basename(path)
    if name.endswith(".csproj"):
        stated = _PACKAGE_ID.search(files[path])
        return stated[1] if stated else splitext(name)[0]
    group = name.startswith("build.gradle") and (_GROUP.search(files[path]) or _GROUP.search(files.get(name, "")))
    return f"{group[1]}:{basename(dirname(path)) or project}" if group else ""


def _version(path: str, text: str) -> str:
    if path.endswith("pom.xml"):
        head = re.split(r"<(?:dependenc|build|properties)", text, maxsplit=1)[0]
        match = _POM_VERSION.search(_POM_PARENT.sub("", head)) or _POM_VERSION.search(head)
    else:
        match = _VERSION.search(re.split(r"(?m)^\[(?:dependencies|tool\.poetry\.dep)|<ItemGroup", text, maxsplit=1)[0])
    return match[1] if match else ""


@lru_cache(maxsize=256)
def _name_and_exports(package_json: str) -> tuple[object, object]:
    """Read as the language's policy reads them, which links a file again when they change."""
    data = read_json(package_json)
    return data.get("name"), data.get("exports")


def specifiers(file: File) -> list[str]:
    """What other packages write to import a JavaScript file."""
    known, folder = file.policy.manifests, file.folder
    while folder and f"{folder}/package.json" not in known:
        folder = dirname(folder)
    name, exports = _name_and_exports(known.get(f"{folder}/package.json".lstrip("/"), "{}"))
    if not (name and isinstance(name, str)):
        return []
    inner = splitext(file.path.removeprefix(folder).lstrip("/"))[0].removesuffix("/index")
    if exports is None:
        built = [inner.replace("src/", f"{each}/", 1) for each in ("dist", "lib") if inner.startswith("src/")]
        return [*_importing(file, [name]), *(f"{name}/{each}" for each in (inner, *built))]
    keys = [key for key in exports if key.startswith("./")] if isinstance(exports, dict) else []
    tails = [inner.split("/", cut)[-1] for cut in range(inner.count("/") + 1)]
    wanted = [key[1:].replace("*", tail) for key in keys for tail in (tails if "*" in key else [""])]
    return _importing(file, [name + each for each in ("", *wanted)])


def _importing(file: File, candidates: list[str]) -> list[str]:
    found = ((each, file.policy.locate_named(file, each)) for each in candidates)
    return [each for each, module in found if isinstance(module, Namespace) and file in module.files]
