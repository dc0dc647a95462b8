"""How often a search puts a relevant symbol in its first five rows: `python -m tests.search.quality`.

`questions.txt` asks about installed packages. Its questions and their relevant names are model-labelled.
They avoid the code's own words, and the ranking's weights were chosen on them.
"""

import importlib.util
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from codewitness import Codewitness
from codewitness.analyses.search import with_callers
from codewitness.search.ranking import DEPTH, rank
from codewitness.search.retrieval import Retrieval


def read_questions(path=Path(__file__).with_name("questions.txt")):  # noqa: B008
    questions = defaultdict(dict)
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            package = line.removeprefix("# ")
        else:
            text, relevant = line.split(" | ")
            questions[package][text] = set(relevant.split())
    return questions


def first_five(witness, project, text):
    """The names that each method ranks first."""
    with witness.session(project) as session:
        retrieval = Retrieval(witness.backends.vectors, witness.settings, text, DEPTH)
        retrieval.add(session.snapshots[0])
        candidates = with_callers(session, retrieval.candidates)
    assert retrieval.caveats == []
    methods = {
        "keywords": [each._replace(meaning=None) for each in candidates if each.keywords],
        "dense": [each._replace(keywords=0) for each in candidates],
        "hybrid": candidates,
    }
    return {method: {hit.symbol.name for hit, _ in rank(found, text)[:5]} for method, found in methods.items()}


def count_hits(witness, package, questions):
    witness.index(Path(importlib.util.find_spec(package).origin).parent, project=package, vectors=True)
    hits = Counter()
    for text, relevant in questions.items():
        hits.update(
            {method: int(bool(names & relevant)) for method, names in first_five(witness, package, text).items()}
        )
    return hits


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Codewitness(home=home) as witness:
        for package, questions in read_questions().items():
            print(f"{package}, of {len(questions)}: {dict(count_hits(witness, package, questions))}")
