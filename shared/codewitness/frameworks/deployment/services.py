"""Which folders of a project are services."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from posixpath import basename, dirname

from msgspec.structs import replace

from codewitness.frameworks.deployment.files import addresses_in, is_dockerfile
from codewitness.graph.ports import Package, Ports, Service

_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.cfg|Pipfile|requirements\.txt|package\.json|go\.mod|Cargo\.toml|pom\.xml"
    r"|build\.gradle(\.kts)?|composer\.json|Gemfile|pubspec\.yaml|.+\.csproj"
)
_INNER_FOLDERS = frozenset({"src", "docker", "build", "deploy", "cmd"})
"""They hold a part of the service above them."""
_NOT_DEPLOYED = re.compile(r"(^|/)(tests?|__tests__|testdata|fixtures|docs?|\.[^/]+)(/|$)")


def add_services(ports: Ports, project: str, manifests: Mapping[str, str], sources: Collection[str]) -> None:
    """`sources` are the folders that hold source, at any depth. `ports.provided` must be there."""
    for path, text in manifests.items():
        if not _NOT_DEPLOYED.search(dirname(path)):
            found = addresses_in(text)
            ports.workloads += [replace(each, path=path) for each in found.workloads]
            ports.settings += [replace(each, path=path) for each in found.settings]
            ports.proxies += found.proxies
            if found.is_unread_gateway:
                ports.unread_gateways.append(path)
    folders = sorted(folder for folder in _folders(ports, manifests, sources) if not _NOT_DEPLOYED.search(folder))
    aliases = _aliases(ports, folders)
    namesakes = Counter(map(basename, folders))
    for folder in folders:
        plain = basename(folder) or project
        name = folder if folder and namesakes[plain] > 1 else plain
        # Go's usual layout has a program's `main` under cmd, and the rest under internal.
        internal = re.sub(r"(^|/)cmd/(?=[^/]+$)", r"\1internal/", folder)
        also_in = (internal,) if internal != folder and internal in sources else ()
        ports.services.append(Service(name, folder, tuple(sorted((aliases[folder] | {plain}) - {name})), also_in))


def _folders(ports: Ports, manifests: Mapping[str, str], sources: Collection[str]) -> set[str]:
    images, built = _with_images(ports, manifests, sources), _with_manifests(manifests, sources)
    # The only manifest inside an image's folder is that of the image's code.
    inside = Counter(dirname(folder) for folder in built if folder)
    wrapped = {folder for folder in images - built if folder and inside[folder] == 1}
    found = images | {folder for folder in built if dirname(folder) not in wrapped}
    return found | _with_entry_points(manifests, sources) or {""}


def _with_entry_points(manifests: Mapping[str, str], sources: Collection[str]) -> set[str]:
    """Several programs under one manifest, as Go modules and Nest's workspaces lay them out."""
    found = {dirname(folder) for folder in sources if re.fullmatch(r"apps/[^/]+/src", folder)}
    if "go.mod" in manifests:
        found |= {folder for folder in sources if re.fullmatch(r"(cmd|services)/[^/]+", folder)}
    return found if len(found) > 1 else set()


def _with_images(ports: Ports, manifests: Mapping[str, str], sources: Collection[str]) -> set[str]:
    """One with no source counts only if it is a gateway."""
    images = {dirname(path) for path in manifests if is_dockerfile(path)}
    images |= {each.folder for each in ports.workloads if each.folder is not None}
    gateways = {each.folder for each in ports.proxies}
    return {_outer(folder) for folder in images if _outer(folder) in sources or folder in gateways}


def _with_manifests(manifests: Mapping[str, str], sources: Collection[str]) -> set[str]:
    built = {dirname(path) for path in manifests if _MANIFEST.fullmatch(basename(path))}
    built |= {folder.removesuffix("src/main").rstrip("/") for folder in sources if f"/{folder}".endswith("/src/main")}
    return {_outer(folder) for folder in built if folder in sources}


def _outer(folder: str) -> str:
    return dirname(folder) if basename(folder) in _INNER_FOLDERS else folder


def _aliases(ports: Ports, folders: list[str]) -> dict[str, set[str]]:
    named = [(dirname(each.path), _short_name(each)) for each in ports.provided]
    named += [(each.folder or "", each.values.get("spring.application.name", "")) for each in ports.settings]
    aliases: dict[str, set[str]] = defaultdict(set)
    for folder, name in named:
        around = [each for each in folders if not each or f"{folder}/".startswith(f"{each}/")]
        if around and name and "$" not in name:
            aliases[max(around, key=len)].add(name)
    return aliases


def _short_name(package: Package) -> str:
    return re.split("[/:]", re.sub(r"/v\d+$", "", package.name))[-1]
