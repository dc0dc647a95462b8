"""Finds the function that a name stands for, within wrappers such as `useCallback` and `catchAsync`."""

from __future__ import annotations

import re

from tree_sitter import Node

from codewitness.languages.typescript.expressions import unwrapped

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_CALLABLES = FUNCTIONS | {"class"}
_RUNS_FIRST_ARGUMENT = re.compile(
    rb"((React|_|lodash)\.)?(forwardRef|memo|observer|cache|debounce|throttle|memoize|memoizeOne|once|useCallback"
    rb"|use(Effect)?Event(Callback)?|useMemoizedFn|use(Debounce|Throttle)(Fn|d?Callback))"
)
_HANDLER_WRAPPER = re.compile(
    rb"(\w+\.)?(with[A-Z]\w*|auth|(?!create)\w*([aA]sync|[cC]atch|[wW]rap|[hH]andler|Action)\w*)"
)
_TAKES_REQUEST = re.compile(rb"\(?\s*_?(req|request|ctx|c|event)\b|.*\bformData\b|\((data, )?_,")
_MAX_CALLEE = 100


def callable_in(value: Node | None) -> Node | None:
    """The function or class that a value is, or that its wrappers run when it is called."""
    inner = unwrapped(value)
    if inner is not None and inner.type == "call_expression":
        return _wrapped(inner)
    return inner if inner is not None and inner.type in _CALLABLES else None


def _wrapped(call: Node) -> Node | None:
    callee, listed = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    if callee is None or listed is None or callee.end_byte - callee.start_byte > _MAX_CALLEE:
        return None
    name = callee.text or b""
    arguments = (each for each in listed.named_children if not each.is_extra)
    if _RUNS_FIRST_ARGUMENT.fullmatch(name):
        return callable_in(next(arguments, None))
    if name == b"createAsyncThunk":
        return next((each for each in arguments if each.type in FUNCTIONS), None)
    return next(filter(_takes_request, arguments), None) if _HANDLER_WRAPPER.fullmatch(name) else None


def _takes_request(function: Node) -> bool:
    parameters = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    return function.type in FUNCTIONS and parameters is not None and bool(_TAKES_REQUEST.match(parameters.text or b""))
