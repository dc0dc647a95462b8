"""Declared dependencies. An outside name that one of them supplies gets that dependency's name as its `package`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from codewitness.frameworks import manifests
from codewitness.frameworks.manifests import Dependency, Manifest
from codewitness.graph.model import Node
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension

_IMPORT_NAMES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "django-cors-headers": "corsheaders",
    "django-environ": "environ",
    "django-filter": "django_filters",
    "djangorestframework": "rest_framework",
    "dnspython": "dns",
    "gitpython": "git",
    "grpcio": "grpc",
    "mysqlclient": "MySQLdb",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "pycryptodome": "Crypto",
    "pygithub": "github",
    "pyjwt": "jwt",
    "pymupdf": "fitz",
    "pyopenssl": "OpenSSL",
    "pyserial": "serial",
    "pyyaml": "yaml",
    "pyzmq": "zmq",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "com.google.code.gson:gson": "com.google.gson",
    "com.google.guava:guava": "com.google.common",
    "junit:junit": "org.junit",
    "org.projectlombok:lombok": "lombok",
}
"""Well-known packages whose name in code does not follow from the declared one."""
_PYPI_AFFIX = re.compile(r"^python_|_(python|py|binary|cffi)$")

_Declared = dict[tuple[str, str], Dependency]


def join(graph: GraphBuilder, findings: list[None]) -> None:
    declared = _declared(graph)
    for (ecosystem, name), dependency in declared.items():
        version = {"version": dependency.version} if dependency.version else {}
        package = graph.node("Package", f"{ecosystem}:{name}", name, ecosystem=ecosystem, **version)
        graph.edge("DEPENDS_ON", graph.project_id, package)
    if declared:
        _name_suppliers(graph, declared)


def _declared(graph: GraphBuilder) -> _Declared:
    """The manifest nearest the root settles a version. The project's own packages are no dependencies."""
    paths = sorted(graph.manifests, key=lambda path: (path.count("/"), path))
    read = [found for path in paths if (found := manifests.read(path, graph.manifests[path]))]
    own = {_key(each.ecosystem, each.own_name) for each in read}
    declared: _Declared = {}
    for ecosystem, dependency in _listed(read):
        key = _key(ecosystem, dependency.name)
        if dependency.name and key not in own and not (key in declared and declared[key].version):
            declared[key] = dependency
    return dict(sorted(declared.items()))


def _listed(read: list[Manifest]) -> Iterator[tuple[str, Dependency]]:
    """With what a Maven parent or a Cargo workspace says. A member names a crate as its workspace has renamed it."""
    parents = {each.own_name: each for each in read if each.inheritable}
    renamed = {each.imported_as for manifest in read for each in manifest.dependencies if each.imported_as != each.name}
    for manifest in read:
        for each in manifests.with_inheritance(manifest, parents) if manifest.inheritable else manifest.dependencies:
            if each.version or manifest.ecosystem != "cargo" or each.name not in renamed:
                yield manifest.ecosystem, each


def _key(ecosystem: str, name: str) -> tuple[str, str]:
    return ecosystem, re.sub(r"[-_.]+", "-", name).lower() if ecosystem == "pypi" else name


def _name_suppliers(graph: GraphBuilder, declared: _Declared) -> None:
    names = {name for _, name in declared}
    suppliers: dict[str, set[str]] = defaultdict(set)
    for (ecosystem, name), dependency in declared.items():
        for spelling in _spellings(ecosystem, name, dependency.imported_as):
            suppliers[spelling.lower()].add(name)

    @cache
    def supplier(package: str) -> str:
        prefix = package.lower()
        while prefix and prefix not in suppliers:
            prefix = prefix[: max(prefix.rfind("/"), prefix.rfind("."), 0)]
        found = suppliers.get(prefix, ())
        return next(iter(found)) if len(found) == 1 and package not in names else package

    for node in graph.nodes.values():
        if node.label == "External" and (package := supplier(node.properties["package"])) != node.properties["package"]:
            graph.nodes[node.id] = Node(node.id, node.label, node.properties | {"package": package})


def _spellings(ecosystem: str, name: str, imported_as: str) -> list[str]:
    """What code may call the dependency, or the start of it."""
    known = [_IMPORT_NAMES[name]] if name in _IMPORT_NAMES and ecosystem in ("pypi", "maven") else []
    if ecosystem == "pypi":
        plain = name.replace("-", "_")
        return [*known, plain, _PYPI_AFFIX.sub("", plain)]
    if ecosystem == "cargo":
        return [imported_as.replace("-", "_")]
    if ecosystem == "maven":
        return known or _java_packages(*name.split(":", 1))
    return [name] if ecosystem in ("go", "nuget") else []


def _java_packages(group: str, artifact: str) -> list[str]:
    """A group may hold many artifacts, so it stands for one only where the two share their name."""
    above, _, last = group.rpartition(".")
    first, _, rest = artifact.partition("-")
    if artifact in (last, f"{last}-core", f"{last}-api"):
        return [group]
    parts = artifact.removeprefix(f"{above.rpartition('.')[2]}-").removeprefix(f"{last}-").replace("-", ".")
    found = [f"{group}.{parts}"]
    if rest and last.startswith(first):
        found.append(f"{group}.{rest.replace('-', '.')}")
    if rest and above.endswith(f".{first}"):
        found.append(f"{above}.{parts}")
    return found


EXTENSION = Extension(None, lambda graph, file: (), join, joins_in_place=True)
