"""The time to embed Django with the default model, once its graph is published."""

from __future__ import annotations

import time

from benchmarks.common import DJANGO, corpus, report
from benchmarks.corpora import indexed
from codewitness import Codewitness


def main() -> None:
    with indexed(corpus(DJANGO)) as plain, Codewitness(plain.settings, embeddings=True) as witness:
        start = time.perf_counter()
        witness.embed()
        report("Embedding Django", f"{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
