"""Reduces a deployment file to its addresses, before anything stores it: the rest may be secret."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from posixpath import basename, dirname

import msgspec
from msgspec.structs import replace

from codewitness.frameworks.deployment import containers, gateways
from codewitness.frameworks.deployment.documents import flattened, load_yaml
from codewitness.frameworks.deployment.values import addresses
from codewitness.graph.ports import Proxy, Settings, Workload

_MARK = "#addresses "
_DOCKERFILE = re.compile(r"(Docker|Container)file([.-].+)?|.+\.[Dd]ockerfile")
_ENVIRONMENT = re.compile(r"\.env([.-].+)?|.+\.env|env\.(example|sample|template)")
_SPRING = re.compile(r"(application|bootstrap)(-.+)?\.(properties|ya?ml)")
_PROPERTY = re.compile(r"^[ \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*(.*?)[ \t]*$", re.MULTILINE)
_NAMES_OR_ROUTES = re.compile(r"^kind: *(Service|Ingress)\b", re.MULTILINE)
_OTHER_GATEWAYS = re.compile(
    r"^kind: *(HTTPRoute|VirtualService|IngressRoute|HTTPProxy)\b|\bvirtual_hosts:|\btraefik\.http\.routers\.",
    re.MULTILINE,
)
"""The Gateway API, Istio, Traefik, Contour and Envoy."""
_JSON_COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)


class Addresses(msgspec.Struct, omit_defaults=True):
    workloads: list[Workload] = []
    settings: list[Settings] = []
    proxies: list[Proxy] = []
    is_unread_gateway: bool = False


def is_dockerfile(path: str) -> bool:
    return bool(_DOCKERFILE.fullmatch(basename(path)))


def reduced(path: str, text: str, names: str) -> str:
    """The `names` that it mentions and the variables that Spring fills in, each on its line, then its addresses."""
    if _SPRING.fullmatch(basename(path)):
        lines = zip_longest(names.split("\n"), text.split("\n"), fillvalue="")
        names = "\n".join(" ".join([kept, *_variables(whole)]).strip() for kept, whole in lines).rstrip()
    return names + _address_line(path, text)


def _variables(line: str) -> list[str]:
    return [f"${{{name}}}" for name in re.findall(r"\$\{([\w.-]+)[:}]", line.partition("#")[0])]


def _address_line(path: str, text: str) -> str:
    found = Addresses(is_unread_gateway=path.endswith((".yml", ".yaml")) and _routes_unread(text))
    for each in _read(path, text):
        if isinstance(each, Workload):
            found.workloads.append(each)
        elif isinstance(each, Proxy):
            found.proxies.append(each)
        elif each.values:
            found.settings.append(each)
    return "" if found == Addresses() else f"\n{_MARK}{msgspec.json.encode(found).decode()}\n"


def _routes_unread(text: str) -> bool:
    is_template = "{{" in text and _NAMES_OR_ROUTES.search(text)
    return bool(is_template or _OTHER_GATEWAYS.search(text))


def addresses_in(kept: str) -> Addresses:
    """From what was kept of a file."""
    _, mark, line = kept.rpartition(f"\n{_MARK}")
    try:
        return msgspec.json.decode(line, type=Addresses) if mark else Addresses()
    except msgspec.DecodeError:
        # A manifest that is stored whole may have such a comment.
        return Addresses()


def _read(path: str, text: str) -> Iterable[Workload | Settings | Proxy]:
    name, folder = basename(path), dirname(path)
    if is_dockerfile(path):
        return [Settings(folder, containers.dockerfile(text))]
    if _ENVIRONMENT.fullmatch(name):
        from dotenv.parser import parse_stream

        return [Settings(folder, addresses((each.key or "", each.value) for each in parse_stream(io.StringIO(text))))]
    if name.endswith(".properties"):
        return _settings(folder, _PROPERTY.findall(text))
    if name.endswith(".json"):
        try:
            return _settings(folder, flattened(msgspec.json.decode(_JSON_COMMENT.sub("", text))))
        except (msgspec.DecodeError, RecursionError):
            return ()
    return _read_yaml(name, folder, text) if name.endswith((".yml", ".yaml")) else gateways.nginx(folder, text)


def _read_yaml(name: str, folder: str, text: str) -> Iterator[Workload | Settings | Proxy]:
    """Most YAML says nothing of services, and is slow to parse."""
    if re.search(r"^apiVersion:", text, re.MULTILINE):
        wanted = [each for each in re.split(r"^---.*$", text, flags=re.MULTILINE) if containers.KUBERNETES.search(each)]
        yield from containers.kubernetes(folder, [document for each in wanted for document in load_yaml(each)])
    elif _SPRING.fullmatch(name) or re.fullmatch(r"(config|settings)([.-].+)?\.ya?ml", name):
        for document in load_yaml(text):
            yield from _settings(folder, flattened(document))
    elif re.search(r"^services:", text, re.MULTILINE):
        for document in load_yaml(text):
            yield from containers.compose(folder, document)
    elif re.search(r"^(spring|server|zuul)[:.]", text, re.MULTILINE):
        # Spring Cloud Config keeps each service's settings in a file of that service's name.
        service = name.rpartition(".")[0]
        values = [each for document in load_yaml(text) for each in flattened(document)]
        yield Workload((), sources=(service,), settings=addresses(values))
        yield from (replace(each, service=service) for each in gateways.in_settings(folder, values))


def _settings(folder: str, values: list[tuple[str, object]]) -> Iterator[Settings | Proxy]:
    yield Settings(folder, addresses(values))
    yield from gateways.in_settings(folder, values)
