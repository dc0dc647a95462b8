"""A Svelte component as a script."""

from __future__ import annotations

import re

from codewitness.languages.components.translation import SEES_SCRIPT, UNREADABLE, Translation, is_path

_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?P<raw>script|style)(?P<options>\s(?:[^<>"']|"[^"]*+"|'[^']*+')*+)?>"""
    r"|<(?P<tag>[A-Za-z][^\s/<>{]*+)|</(?P<end>[^\s<>]++)\s*>|\{",
    re.DOTALL,
)
_IN_TAG = re.compile(r"""[{>"']|(?<=\s)(?P<directive>[a-z]+):(?P<name>[\w$.-]+)[\w|]*(?P<has_value>=)?""")
_IN_CODE = re.compile(
    r"""[{}`]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//[^\n]*|/\*.*?(?:\*/|\Z)"""
    r"|(?<=[(,=] )/(?:[^/\\\n]|\\.)++/|(?<=[(,=])/(?:[^/\\\n]|\\.)++/",
    re.DOTALL,
)
_IN_TEMPLATE_STRING = re.compile(r"\\.|`|\$\{", re.DOTALL)
_KEYWORD = re.compile(r"\s*(?P<word>[#:/@][a-z]+(?: +if\b)?|\.\.\.)?(?P<rest>.*)", re.DOTALL)
_EACH = re.compile(
    r"(?P<source>.*)\sas\s+(?P<item>\{.*?\}|\[.*?\]|[\w$]+)(?P<index>\s*,\s*[\w$]+)?(?P<key>\s*\(.*\))?\s*", re.DOTALL
)
_AWAIT = re.compile(r"(?P<promise>.*?)(?:\s(?P<clause>then|catch)\b(?P<name>.*))?", re.DOTALL)
_OTHER_LANGUAGE = re.compile(r"""\b(?:lang=["']?(?!["']|[jt]s\b|(?:java|type)script)|type=["']?\w+/\S*json)""")
_CALLED = frozenset({"use", "transition", "in", "out", "animate"})
_SAME_NAME = frozenset({"bind", "class", "style"})
"""With no value, these directives read the variable of their own name."""


def as_script(source: bytes) -> bytes:
    text = source.decode()
    out, position = Translation(text), 0
    while token := _MARKUP.search(text, position):
        position = token.end()
        if token["raw"]:
            position = _read_raw(out, token)
        elif token["end"]:
            out.close(position, token["end"])
        elif token["tag"] or token[0] == "{":
            if not out.open_names:
                out.open(token.start(), "", f"{SEES_SCRIPT} => {{", "};")
            position = _read_tag(out, token) if token["tag"] else _read_braces(out, position)
    return out.result()


def _read_raw(out: Translation, tag: re.Match[str]) -> int:
    """Only a script at the top level is the component's own."""
    start, options = tag.end(), tag["options"] or ""
    content = "" if options.endswith("/") else out.raw_text(start, tag["raw"])
    if tag["raw"] == "script" and not any(out.open_names):
        out.close(start, "")
        out.script(start, UNREADABLE if _OTHER_LANGUAGE.search(options) else content)
    return start + len(content)


def _read_tag(out: Translation, tag: re.Match[str]) -> int:
    name, position, quote = tag["tag"], tag.end(), ""
    out.open_element(tag.start(), name, has_scope=_is_component(name) or name.startswith("svelte:"))
    if _is_component(name):
        out.expression(tag.start(), name)
    while token := _IN_TAG.search(out.text, position):
        position = token.end()
        if token[0] == "{":
            position = _read_braces(out, position)
        elif quote:
            quote = "" if token[0] == quote else quote
        elif token[0] == ">":
            out.end_tag(position, name, closes_itself=out.text[position - 2] == "/")
            break
        elif token["directive"]:
            _read_directive(out, token)
        else:
            quote = token[0]
    return position


def _is_component(tag: str) -> bool:
    return is_path(tag) and (tag[0].isupper() or "." in tag)


def _read_directive(out: Translation, token: re.Match[str]) -> None:
    directive, name = token["directive"], token["name"]
    if not is_path(name):
        return
    if directive in _CALLED:
        out.write(token.start(), f"{name}();")
    elif directive == "let" and not token["has_value"]:
        out.write(token.start(), f"var {name};")
    elif directive in _SAME_NAME and not token["has_value"]:
        out.expression(token.start(), name)


def _read_braces(out: Translation, start: int) -> int:
    end = _closing_brace(out.text, start)
    parts = _KEYWORD.match(out.text, start, end)
    assert parts is not None
    word, code, position = parts["word"] or "", parts["rest"], parts.start("rest")
    if word.startswith("/"):
        out.close(position, "#" + word[1:])
    elif word.startswith("#"):
        _open_block(out, position, word, code)
    elif word in (":then", ":catch"):
        _settle(out, position, word[1:], code)
    elif word.startswith(":else"):
        out.write(position, "}; () => {")
        out.expression(position, code)
    elif word == "@const":
        out.write(position, f"const {code};")
    else:
        out.expression(position, code)
    return end + 1


def _open_block(out: Translation, position: int, word: str, code: str) -> None:
    if word == "#snippet":
        # A snippet directly within a component's tags is passed to that component.
        passed = f"{re.split('[(<]', code)[0].strip()};" if _is_component(out.open_names[-1]) else ""
        out.open(position, word, f"function {code} {{", "}" + passed)
        return
    out.open_scope(position, word)
    if word == "#each" and (loop := _EACH.fullmatch(code)):
        out.write(position, f"var [{loop['item']}] = ({loop['source']}); var _{loop['index'] or ''};")
        out.expression(position + loop.start("key"), loop["key"] or "")
    elif word == "#await" and (waiting := _AWAIT.fullmatch(code)):
        out.write(position, f"var $settled = await ({waiting['promise']});")
        _settle(out, position, waiting["clause"], waiting["name"] or "")
    else:
        out.expression(position, code)


def _settle(out: Translation, position: int, clause: str, pattern: str) -> None:
    if pattern.strip():
        out.write(position, f"var {pattern} = {'$settled' if clause == 'then' else 'undefined'};")


def _closing_brace(text: str, position: int) -> int:
    """The brace that ends the code which starts here, or else the end of the text."""
    pending = ["{"]
    while token := (_IN_TEMPLATE_STRING if pending[-1] == "`" else _IN_CODE).search(text, position):
        position, mark = token.end(), token[0]
        if mark == "}" or mark == pending[-1] == "`":
            pending.pop()
        elif mark in ("{", "${", "`"):
            pending.append(mark)
        if not pending:
            return token.start()
    return len(text)
