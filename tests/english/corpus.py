"""Reads `questions/`, which has a folder for each set of projects that is asked about.

A line at the margin is an interpretation, and the questions under it must get it.
"""

from pathlib import Path
from typing import NamedTuple

from codewitness import analyses

DECLINED = "(declined)"


class Case(NamedTuple):
    projects: tuple[str, ...]
    topic: str
    question: str
    interpretation: str


def load():
    cases = []
    for file in sorted((Path(__file__).parent / "questions").glob("*/*.txt")):
        interpretation = None
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):
                cases.append(Case(tuple(file.parent.name.split("+")), file.stem, line.strip(), interpretation))
            elif line and not line.startswith("#"):
                interpretation = line
    return cases


def interpretation_of(reading):
    if reading.call is None:
        return DECLINED
    [analysis] = (each for each in analyses.catalog() if each.name == reading.call.name)
    return analysis.question(**reading.call.arguments)
