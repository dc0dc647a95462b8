"""Latency and a soak of `codewitness serve` on loopback, on the servers that `deploy/servers env` names."""

from __future__ import annotations

import argparse
import itertools
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.common import FLASK, corpus, percentile, report, resident_mb
from codewitness.records import audit
from tests.api.test_webhooks import delivery, push
from tests.service.conftest import stack_settings
from tests.service.harness import Served
from tests.support import commit, eventually

QUESTIONS = (
    "who calls get_debug_flag?",
    "which classes inherit from SessionInterface?",
    "where is stream_template_string defined?",
    "who imports flask.debughelpers?",
    "what methods does RequestContext have?",
)


def ask(service: Served, question: str) -> tuple[float, str]:
    """Seconds from submission to the answer, and the outcome or the HTTP status that came instead."""
    start = time.perf_counter()
    response = service.post("/api/query", {"question": question}, headers={"Prefer": "wait=60"})
    if response.status_code not in (200, 202):
        return time.perf_counter() - start, f"HTTP {response.status_code}"
    record = response.json() if response.status_code == 200 else service.ended(response.headers["Location"])
    return time.perf_counter() - start, record["outcome"] or record["error"]["code"]


def summarise(name: str, results: list[tuple[float, str]]) -> None:
    times = [seconds * 1000 for seconds, _ in results]
    report(name, f"median {percentile(times, 0.5):.0f} ms, 99th percentile {percentile(times, 0.99):.0f} ms")
    report("  outcomes", str(dict(Counter(outcome for _, outcome in results))))


def soak(service: Served, repository: Path, secret: str, clients: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds

    def client(number: int) -> list[tuple[float, str]]:
        questions = itertools.islice(itertools.cycle(QUESTIONS), number, None)
        return [ask(service, each) for each in itertools.takewhile(lambda _: time.monotonic() < deadline, questions)]

    memory, pushes, head = [], Counter[int](), ""
    with ThreadPoolExecutor(clients) as pool:
        answers = pool.map(client, range(clients))
        while time.monotonic() < deadline:
            head = commit(repository, f"--- pushed.py\ndef pushed_{len(memory)}(): ...\n")
            pushes[service.post("/api/webhooks/flask", **delivery("github", secret, push())).status_code] += 1
            time.sleep(5)
            memory.append(resident_mb(service.server.process.pid))
        results = list(itertools.chain.from_iterable(answers))
    summarise(f"{clients} clients for {seconds:.0f} s ({len(results) / seconds:.0f} a second)", results)
    eventually(lambda: service.get("/api/projects/flask").json()["commit"] == head)
    report("  pushes by status; the last one was indexed", str(dict(pushes)))
    fifths = [memory[len(memory) * part // 5 : len(memory) * (part + 1) // 5] for part in range(5)]
    report(
        "  memory in each fifth of the run, MB", ", ".join(f"{percentile(part, 0.5):.0f}" for part in fifths if part)
    )
    report("  audit chain intact", str(audit.verify(service.db).intact))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", choices=["servers", "embedded"], default="servers")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=300, help="the length of the soak; 0 leaves it out")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        stack_settings(options.stack, Path(scratch), rate_limit=0) as settings,
    ):
        # Without a Qdrant server, the client's local mode would be measured, and it is far slower than either store.
        if str(settings.vector_url).startswith("file:"):
            settings = settings.replace(vector_url=None)
        repository = Path(shutil.copytree(corpus(FLASK), Path(scratch) / "flask"))
        commit(repository, "")
        with Served(settings, Path(scratch) / "log") as service:
            secret = service.add_project("flask", repository.as_uri())["webhook_secret"]
            results = [ask(service, question) for question in QUESTIONS * 80]
            summarise("A known question, one at a time, after 100 to warm up", results[100:])
            if options.seconds:
                soak(service, repository, secret, options.clients, options.seconds)


if __name__ == "__main__":
    main()
