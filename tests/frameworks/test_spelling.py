from tests.frameworks.helpers import variables_read
from tests.resolve.helpers import build


def test_a_helper_gives_its_text_at_every_use():
    assert variables_read("""
        --- names.py
        def prefix(): return "APP_"
        --- settings.py
        import os
        from names import prefix
        def host(): return os.getenv(prefix() + "HOST")
        def port(): return os.getenv(prefix() + prefix() + "PORT")
    """) == {("host", "APP_HOST"), ("port", "APP_APP_PORT")}


def test_helpers_that_double_a_text_or_call_themselves_leave_it_unknown():
    doubling = "".join(f"def step{n + 1}(): return step{n}() + step{n}()\n" for n in range(40))
    graph = build(
        f"""--- names.py
def step0(): return "A"
{doubling}
def endless(): return "A" + endless()
--- client.py
import os, requests
from names import endless, step40
def doubled(): return requests.get("http://stock/" + step40(), os.getenv(step40()))
def recursive(): return requests.get("http://stock/" + endless(), os.getenv(endless()))
"""
    )
    assert not [node for node in graph.nodes if node.label == "EnvVar"]
    assert [gap.line for gap in graph.gaps if "EnvVar" in gap.hides] == [3, 4]
    assert [request.place.line for request in graph.ports.requests] == [3, 4]
