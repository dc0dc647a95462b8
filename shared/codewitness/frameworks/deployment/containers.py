"""Compose files, Kubernetes manifests and Dockerfiles."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import Any

from codewitness.frameworks.deployment.documents import at, listed, string, table
from codewitness.frameworks.deployment.values import addresses
from codewitness.graph.ports import Proxy, Settings, Workload

_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Rollout", "Job")
KUBERNETES = re.compile(rf"^kind: *[\"']?({'|'.join(_KINDS)}|Service|ConfigMap|Ingress)\b", re.MULTILINE)
_PUBLISHED = re.compile(r"(?:[\d.]+:)?(\d+):\d+(?:/\w+)?")
_ENV = re.compile(r"^[ \t]*ENV[ \t]+(.+)", re.MULTILINE | re.IGNORECASE)
_WILDCARD = re.compile(r"/?[(?*.].*")


def compose(folder: str, document: dict[Any, Any]) -> Iterator[Workload]:
    for name, service in table(document, "services").items():
        if not (at(service, "build") or at(service, "image") or at(service, "environment")):
            continue
        hosts = [name, string(service, "container_name"), string(service, "hostname")]
        hosts += [
            string(each) for network in table(service, "networks").values() for each in listed(network, "aliases")
        ]
        source = _built_from(folder, at(service, "build"))
        is_outside = source is None or source.startswith(("../", "/")) or "://" in source
        names = [basename(source or "").removesuffix(".git"), _image_name(string(service, "image"))]
        variables = [string(each).partition("=")[::2] for each in listed(service, "environment")]
        yield Workload(
            _plain_names(hosts),
            None if is_outside else source,
            _plain_names(names),
            tuple(port for each in listed(service, "ports") if (port := _published(each))),
            addresses([*variables, *table(service, "environment").items()]),
            mounted=() if source is not None else tuple(_nginx_folders(folder, listed(service, "volumes"))),
        )


def _nginx_folders(folder: str, volumes: list[Any]) -> Iterator[str]:
    for volume in volumes:
        source, target, *_ = [*string(volume).split(":"), ""]
        source, target = source or string(volume, "source"), target or string(volume, "target")
        if source.startswith(".") and target.startswith("/etc/nginx"):
            path = normpath(join(folder, source))
            yield dirname(path) if ".conf" in basename(path) else path


def _built_from(folder: str, build: Any) -> str | None:
    """Services that share a context are told apart by where their Dockerfiles are."""
    if not build:
        return None
    context = string(build) or string(build, "context") or "."
    if "://" in context:
        return context
    found = normpath(join(folder, context, dirname(string(build, "dockerfile"))))
    return "" if found == "." else found


def _published(port: Any) -> int:
    match = _PUBLISHED.fullmatch(string(port))
    given = match[1] if match else string(port, "published")
    return int(given) if given.isdecimal() else 0


def _image_name(image: str) -> str:
    return re.split("[:@]", re.sub(r"\$\{[^{}]*\}", "", image).rpartition("/")[2])[0]


def _plain_names(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if re.fullmatch(r"\w[\w.-]{0,99}", name)))


def kubernetes(folder: str, documents: list[dict[Any, Any]]) -> Iterator[Workload | Settings | Proxy]:
    """A Secret is never read."""
    services = [each for each in documents if each.get("kind") == "Service"]
    for document in documents:
        kind = document.get("kind")
        if kind in _KINDS:
            yield _workload(document, services)
        elif kind == "Service":
            selected = [string(value) for key, value in table(document, "spec", "selector").items() if _is_name(key)]
            yield Workload(_plain_names([string(document, "metadata", "name")]), sources=_plain_names(selected))
        elif kind == "ConfigMap":
            yield Settings(None, addresses(table(document, "data").items()))
        elif kind == "Ingress":
            yield from _ingress(folder, document)


def _is_name(label: str) -> bool:
    return label.rpartition("/")[2] in ("app", "name", "service", "run", "io.kompose.service")


def _workload(document: dict[Any, Any], services: list[dict[Any, Any]]) -> Workload:
    pod = at(document, "spec", "template")
    labels = table(pod, "metadata", "labels")
    selectors = [(string(each, "metadata", "name"), table(each, "spec", "selector")) for each in services]
    hosts = [name for name, wanted in selectors if wanted and all(labels.get(key) == wanted[key] for key in wanted)]
    containers = listed(pod, "spec", "containers")
    sources = [_image_name(string(each, "image")) for each in containers[:1]]
    sources += [string(value) for key, value in labels.items() if _is_name(key)]
    variables = [(string(each, "name"), at(each, "value")) for one in containers for each in listed(one, "env")]
    names = _plain_names([*hosts, string(document, "metadata", "name")])
    return Workload(names, sources=_plain_names(sources), settings=addresses(variables))


def _ingress(folder: str, document: dict[Any, Any]) -> Iterator[Proxy]:
    annotations = table(document, "metadata", "annotations")
    rewritten = string(annotations, "nginx.ingress.kubernetes.io/rewrite-target")
    for rule in listed(document, "spec", "rules"):
        for path in listed(rule, "http", "paths"):
            service = string(path, "backend", "service", "name") or string(path, "backend", "serviceName")
            prefix = _WILDCARD.sub("", string(path, "path"))
            if service:
                kept = rewritten.partition("$")[0] if rewritten else prefix
                yield Proxy(folder, prefix, f"http://{service}{kept}", string(rule, "host"))


def dockerfile(text: str) -> dict[str, str]:
    variables: list[tuple[str, str]] = []
    for rest in _ENV.findall(text.replace("\\\n", " ")):
        try:
            given = shlex.split(rest, comments=True)
        except ValueError:
            continue
        if len(given) == 2 and "=" not in given[0]:
            given = ["=".join(given)]
        variables += [each.partition("=")[::2] for each in given]
    return addresses(variables)
