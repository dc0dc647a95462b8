"""What can be asked, in questions that hold the project's own names."""

from __future__ import annotations

from contextlib import suppress

from codewitness.answer import Row
from codewitness_api.viewer.site import pages

_QUESTIONS = {
    "The project": (
        "Give an overview of the project.",
        "What are the entry points?",
        "Is there dead code?",
        "Which functions have the most callers?",
        "What are the 10 most complex functions?",
    ),
    "Calls": (
        "What does {function} do?",
        "Who calls {function}?",
        "What does {function} call?",
        "Who calls {function} within 3 steps?",
        "How many times is {function} called?",
    ),
    "Changing code": (
        "What is the blast radius of {function}?",
        "Which tests reach {function}?",
        "Which routes break if I change {function}?",
    ),
    "Types": (
        "What are the methods of {class}?",
        "Who uses {class}?",
        "What are the subclasses of {base}?",
        "Which classes have more than 10 methods?",
    ),
    "Files and imports": (
        "Who imports {module}?",
        "What does {module} import?",
        "Are there import cycles?",
        "How many functions per file?",
    ),
    "Routes and services": (
        "List the routes.",
        "What handles {route}?",
        "Which tables does {route} touch?",
        "Who consumes {topic}?",
        "List the service links.",
    ),
    "Data and settings": (
        "Who writes to the {table} table?",
        "Which routes read the {table} table?",
        "Who reads the environment variable {setting}?",
        "Which environment variables are read?",
    ),
    "Conditions together": (
        "Which public functions have no docstring and more than 30 lines?",
        "Which functions call {function}, excluding tests?",
        "Which classes have no subclasses and are never instantiated?",
    ),
}
"""Each placeholder is a role of the analysis `landmarks`."""


@pages.app_template_global()
def questions_for(landmarks: list[Row]) -> dict[str, list[str]]:
    """By subject. A question is left out if the project has nothing to fill it with."""
    names = {row["role"]: f"`{row['symbol']}`" for row in landmarks}
    questions: dict[str, list[str]] = {}
    for subject, patterns in _QUESTIONS.items():
        for pattern in patterns:
            with suppress(KeyError):
                question = pattern.format_map(names)
                questions.setdefault(subject, []).append(question)
    return questions
