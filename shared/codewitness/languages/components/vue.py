"""A Vue single-file component as a script."""

from __future__ import annotations

import html
import re

from codewitness.languages.components.translation import (
    SEES_INSTANCE,
    SEES_SCRIPT,
    UNREADABLE,
    Translation,
    is_path,
    pascal_case,
)

_COMMENT = r"<!--.*?(?:-->|\Z)"
_START_TAG = r"""<(?P<tag>[A-Za-z][^\s/<>]*+)(?P<attributes>(?:[^<>"']|"[^"]*+"|'[^']*+')*+)>"""
_BLOCK = re.compile(f"{_COMMENT}|{_START_TAG}", re.DOTALL)
_MARKUP = re.compile(
    rf"{_COMMENT}|{_START_TAG}|</(?P<end>[^\s<>]++)\s*>|\{{\{{(?P<code>(?:(?!\{{\{{|\}}\}}).)*+)\}}\}}", re.DOTALL
)
_ATTRIBUTE = re.compile(
    r"""(?P<name>[^\s=/]+)(?:\s*=\s*(?P<quote>["']?)(?P<value>(?<=")[^"]*|(?<=')[^']*|\S*)(?P=quote))?"""
)
_DIRECTIVE = re.compile(r"(?:v-(?P<name>[\w-]+):?|(?P<sign>[:.@#]))(?P<argument>\[.*\]|[^.]*).*")
_SHORTHANDS = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_OWN_DIRECTIVES = frozenset("bind cloak else else-if for html if memo model on once pre show slot text".split())  # noqa: SIM905
_DECLARES = re.compile(r"(?:^|\s)(?:v-for|v-slot|#|slot-scope)")
_LOOP = re.compile(r"\s*\(?(?P<names>.*?)\)?\s+(?:in|of)\s(?P<source>.*)", re.DOTALL)
_FIRST_NAME = re.compile(r"\s*(\{.*\}|\[.*\]|[^,]*)(.*)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w+;")
_SETUP = re.compile(r"<script\b[^>]*\ssetup\b")
_IN_STYLE = re.compile(r"""v-bind\(\s*["']?([\w$.]+)["']?\s*\)""")


def as_script(source: bytes) -> bytes:
    text = source.decode()
    out, position = Translation(text), 0
    while block := _BLOCK.search(text, position):
        position = block.end()
        if block["tag"]:
            position = _read_block(out, block)
    return out.result()


def _read_block(out: Translation, tag: re.Match[str]) -> int:
    """Gives the position at which a top-level block ends."""
    name, start = tag["tag"], tag.end()
    options = {each["name"]: each["value"] for each in _ATTRIBUTE.finditer(tag["attributes"])}
    language = options.get("lang") or ""
    if name == "script" and options.get("src"):
        out.write(start, f"export {{ default }} from {options['src']!r};")
    if tag["attributes"].endswith("/"):
        return start
    if name == "template" and language in ("", "html"):
        return _read_template(out, start)
    content = out.raw_text(start, name)
    if name == "script" and language in ("", "js", "jsx", "ts", "tsx"):
        out.script(start, content)
    elif name in ("script", "template"):
        out.write(start, UNREADABLE)
    elif name == "style":
        view = _view(out.text)
        for bound in _IN_STYLE.finditer(content):
            out.write(start + bound.start(), f"{view} => {bound[1]};")
    return start + len(content)


def _view(text: str) -> str:
    return SEES_SCRIPT if _SETUP.search(text) else SEES_INSTANCE


def _read_template(out: Translation, start: int) -> int:
    out.open(start, "template", f"{_view(out.text)} => {{", "};")
    literal_from = 0  # The depth of an element with `v-pre`, within which nothing is code.
    for token in _MARKUP.finditer(out.text, start):
        if token["end"]:
            out.close(token.start(), token["end"])
        elif token["tag"]:
            if not literal_from and "v-pre" in token["attributes"].split():
                literal_from = len(out.open_names) + 1
            _read_tag(out, token, is_literal=literal_from > 0)
        elif token["code"] and not literal_from:
            out.expression(token.start("code"), _unescaped(token["code"]))
        depth = len(out.open_names)
        if depth == 0:
            return token.end()
        if depth < literal_from:
            literal_from = 0
    return len(out.text)


def _read_tag(out: Translation, tag: re.Match[str], *, is_literal: bool) -> None:
    name = tag["tag"]
    out.open_element(tag.start(), name, has_scope=_DECLARES.search(tag["attributes"]) is not None)
    if not is_literal:
        is_component = not name.islower() or "-" in name or "." in name
        if is_component and is_path(pascal_case(name)):
            out.expression(tag.start(), pascal_case(name))
        for attribute in _ATTRIBUTE.finditer(out.text, *tag.span("attributes")):
            _read_attribute(out, attribute)
    out.end_tag(tag.end(), name, closes_itself=tag["attributes"].endswith("/"))


def _read_attribute(out: Translation, attribute: re.Match[str]) -> None:
    directive = _DIRECTIVE.fullmatch("v-slot" if attribute["name"] == "slot-scope" else attribute["name"])
    if directive is None:
        return
    name, argument = directive["name"] or _SHORTHANDS[directive["sign"]], directive["argument"]
    if name not in _OWN_DIRECTIVES:
        out.expression(attribute.start(), f"v{pascal_case(name)}")
    if argument.startswith("["):
        out.expression(attribute.start(), argument)
    elif name == "bind" and attribute["value"] is None and argument:
        out.expression(attribute.start(), argument[0] + pascal_case(argument)[1:])
    if (code := _unescaped(attribute["value"] or "")).strip():
        out.write(attribute.start("value"), _statement(name, argument, code))


def _statement(directive: str, argument: str, code: str) -> str:
    if directive == "for" and (loop := _LOOP.fullmatch(code)) and (names := _FIRST_NAME.fullmatch(loop["names"])):
        return f"var [{names[1].strip() or '_'}] = ({loop['source']}); var _{names[2].rstrip(', ')};"
    if directive == "slot":
        return f"var {code} = undefined;"
    if directive == "on" and argument:
        return f"{code.rstrip()}();" if is_path(code) else f"{{{code}}}"
    return f"({code});"


def _unescaped(code: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), code)
