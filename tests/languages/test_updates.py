"""After an edit of any of these kinds of file, an update equals a fresh index."""

import pytest

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded
from tests.resolve.helpers import build, split_files

PROJECT = split_files("""
    --- Shop/Parts.cs
    namespace Shop;
    public class Bolt { public void Turn() {} }
    public class Nut { public void Turn() {} }
    public static class Maker { public static Bolt Make() => new(); }
    --- Shop/Bench.cs
    namespace Shop;
    public class Bench { void Work() { Maker.Make().Turn(); } }
    --- web/store.js
    import { create } from 'zustand'
    export function bolt() {}
    export function nut() {}
    export const useTools = create(() => ({ turn: bolt }))
    export const turning = { methods: { spin: bolt } }
    --- web/Bench.vue
    <template><b @click="spin"/></template>
    <script>
    import { turning } from './store'
    export default { mixins: [turning] }
    </script>
    --- web/Bench.svelte
    <script>
    import { useTools } from './store'
    const turn = useTools((tools) => tools.turn)
    </script>
    {turn()}
    --- bin/run
    #!/usr/bin/env python
    work()
""")
STORED = {}


def update(files, previous=None):
    given = {}
    for path, text in files.items():
        key = f"{path}\n{text}"
        STORED[key] = facts.encode(languages.extract(languages.dialect_of(path, text), text, timeout=30))
        given[path] = Encoded(key, STORED[key])
    return linking.update_graph("demo", "0" * 40, given, {}, (), previous=previous, earlier=STORED.get)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("Shop/Parts.cs", "static Bolt", "static Nut"),
        ("Shop/Parts.cs", "namespace Shop", "namespace Yard"),
        ("web/store.js", "turn: bolt", "turn: nut"),
        ("web/store.js", "spin: bolt", "spin: nut"),
        ("web/Bench.vue", '"spin"', '"other"'),
        ("web/Bench.vue", "<script>", "<script lang='ts'>"),
        ("bin/run", "python", "node"),
    ],
)
def test_an_update_equals_a_fresh_index(path, old, new):
    before, edited = update(PROJECT), PROJECT | {path: PROJECT[path].replace(old, new)}
    after = update(edited, before.state)
    assert after.graph == build(edited)
    assert after.graph != before.graph
