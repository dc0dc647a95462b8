"""The rules of nginx, Spring Cloud Gateway, Zuul, YARP and Ocelot, which send a path on to another service."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from codewitness.frameworks.deployment.values import address
from codewitness.graph.links.directory import internal_name
from codewitness.graph.ports import Proxy
from codewitness.graph.url_patterns import segments

_UPSTREAM = re.compile(r"\bupstream\s+([\w.-]+)\s*\{[^{}]*?\bserver\s+([^\s;]+)")
_LOCATION = re.compile(r"\blocation\s+(?:[=^~*]+\s*)?\^?(/[^\s{]*)\s*\{((?:\$\{\w+\}|[^{}]|\{[^{}]*\})*+)\}")
_PROXY_PASS = re.compile(r"\bproxy_pass\s+(https?://)((?:\$\{\w+\}|[^/;\s$])+)([^;\s$]*)")
_REWRITE = re.compile(r"\brewrite\s+\^?(/\S*)\s+(/[^\s$;]*)")
_PATTERN_START = re.compile(r"/?[(*{?$\[].*|/\.[*+].*")
_ROUTE = re.compile(
    r"(spring\.cloud\.gateway\.(?:[a-z.]+\.)?routes\[\d+\]|zuul\.routes\.[^.]+|reverseproxy\.routes\.[^.]+"
    r"|(?:re)?routes\[\d+\])\.(.+)"
)

_Rule = dict[str, str]


def nginx(folder: str, text: str) -> Iterator[Proxy]:
    text = re.sub(r"#.*", "", text)
    upstreams: dict[str, str] = dict(_UPSTREAM.findall(text))
    for location, body in _LOCATION.findall(text):
        if not (target := _PROXY_PASS.search(body)):
            continue
        prefix = _fixed(location)
        # With a path of its own, proxy_pass replaces the part that the location matched.
        path = target[3] or prefix
        if rewrite := _REWRITE.search(body):
            path = _replaced(prefix, _fixed(rewrite[1]), rewrite[2])
        yield from _proxy(folder, prefix, f"{target[1]}{upstreams.get(target[2], target[2])}", path)


def in_settings(folder: str, settings: list[tuple[str, object]]) -> Iterator[Proxy]:
    values = {name.lower().replace("-", ""): str(value) for name, value in settings}
    rules: dict[str, _Rule] = defaultdict(dict)
    for name, value in values.items():
        if match := _ROUTE.fullmatch(name):
            rules[match[1]][match[2]] = value
    for name, rule in rules.items():
        if name.startswith("spring."):
            yield from _spring(folder, rule)
        elif name.startswith("zuul.") and "path" in rule:
            prefix = _fixed(rule["path"])
            host = rule.get("url") or f"http://{rule.get('serviceid', name.rpartition('.')[2])}"
            yield from _proxy(folder, prefix, host, prefix if rule.get("stripprefix", "").lower() == "false" else "")
        elif "match.path" in rule:
            yield from _yarp(folder, rule, values)
        elif "upstreampathtemplate" in rule:
            host = rule.get("downstreamhostandports[0].host") or rule.get("servicename", "")
            port = rule.get("downstreamhostandports[0].port", "80")
            prefix, path = _fixed(rule["upstreampathtemplate"]), _fixed(rule.get("downstreampathtemplate", ""))
            yield from _proxy(folder, prefix, f"http://{host}:{port}", path)


def _spring(folder: str, rule: _Rule) -> Iterator[Proxy]:
    shortcuts = [value.partition("=")[::2] for value in rule.values()]
    for pattern in (each for name, given in shortcuts if name == "Path" for each in given.split(",")):
        prefix = path = _fixed(pattern.strip())
        for name, given in shortcuts:
            if name == "StripPrefix" and given.isdecimal():
                path = "/".join(segments(path)[int(given) :])
            elif name == "PrefixPath":
                path = f"{given}/{path}"
            elif name == "RewritePath":
                old, _, new = given.partition(",")
                path = _replaced(path, _fixed(old.strip().lstrip("^")), _fixed(new.strip()))
        yield from _proxy(folder, prefix, rule.get("uri", ""), path)


def _yarp(folder: str, rule: _Rule, values: _Rule) -> Iterator[Proxy]:
    prefix = path = _fixed(rule["match.path"])
    for name, given in rule.items():
        if name.endswith(".pathremoveprefix"):
            path = _replaced(path, given, "")
        elif name.endswith(".pathprefix"):
            path = f"{given}/{path}"
        elif name.endswith(".pathpattern"):
            path = _fixed(given)
    cluster = f"reverseproxy.clusters.{rule.get('clusterid', '').lower().replace('-', '')}."
    hosts = [value for name, value in values.items() if name.startswith(cluster) and name.endswith(".address")]
    yield from _proxy(folder, prefix, hosts[0] if hosts else "", path)


def _fixed(pattern: str) -> str:
    """The start of a pattern, up to its first wildcard."""
    return _PATTERN_START.sub("", pattern)


def _replaced(path: str, old: str, new: str) -> str:
    return "/".join([*segments(new), *segments(path)[len(segments(old)) :]])


def _proxy(folder: str, prefix: str, host: str, path: str) -> Iterator[Proxy]:
    """A rule that leads to the internet links nothing, and its path may hold a token."""
    target = address("url", host).rstrip("/")
    name = re.split("[:/]", target.partition("//")[2])[0]
    if target and ("$" in name or name == "127.0.0.1" or internal_name(name)):
        yield Proxy(folder, "/" + "/".join(segments(prefix)), "/".join([target, *segments(path)]))
