from tests.resolve.helpers import build, check_calls, edges, node


def test_a_template_uses_what_script_setup_declares_on_the_templates_own_lines():
    graph = check_calls("""
        --- money.ts
        export function pence() {}
        export class Coin { flip() {} }
        --- Row.vue
        <template><td/></template>
        --- Till.vue
        <template>
          <!-- {{ pence() }} -->            // calls: nothing
          <p title="pence()">pence()</p>    // calls: nothing
          <p :title="1 > 0 &amp;&amp; pence()"/> // calls: money.pence
          <b @click.stop="ring"/>           // calls: Till.ring
          <b v-on:click="a = 1; ring()"/>   // calls: Till.ring
          <i v-pre><u>{{ ring() }}</u></i>  // calls: nothing
          <template v-if="a"><br>{{ 1 < 2 ?
             pence() : 0 }}</template>      // calls: money.pence
          <li :key="coin.flip()" v-for="(coin, i) in coins"/> // calls: money.Coin.flip
          <li v-for="{ ring } of rows">{{ ring() }}</li>      // calls: unknown
          <Row #default="{ ring }" v-shiny>{{ ring() }}</Row> // calls: unknown
          {{ ring() }}                      // calls: Till.ring
        </template>
        <script setup lang="ts" generic="T extends Array<string>">
        import { ref } from 'vue'
        import { pence, Coin } from './money'
        import Row from './Row.vue'
        const coins = ref<Coin[]>([])
        const vShiny = {}
        function ring() { coins.value[0].flip() } // calls: money.Coin.flip
        </script>
        <style>p::after { content: "{{ ring() }}" }</style> // calls: nothing
    """)
    assert ("Till", "Row") in edges(graph, "IMPORTS")
    assert ("Till", "Till.vShiny") in edges(graph, "REFERENCES")
    assert (node(graph, "Till")["language"], node(graph, "Row")["language"]) == ("typescript", "javascript")
    assert not [gap for gap in graph.gaps if gap.cause == "syntax_error"]


def test_without_setup_a_template_and_this_see_the_instance_and_not_the_script():
    graph = check_calls("""
        --- money.js
        export function format() {}
        export const ringing = { methods: { ring() {} } }
        --- Till.vue
        <script>
        import { defineComponent } from 'vue'
        import { format, ringing } from './money'
        export default defineComponent({
          mixins: [ringing],
          setup() { function open() {}; return { open } },
          mounted() { this.format() },      // calls: Till.methods.format
          watch: { a() { this.ring() } },   // calls: money.ringing.methods.ring
          computed: { total() { this.open() } }, // calls: Till.setup.open
          methods: {
            format() { format() },          // calls: money.format
            fetch() { fetch('/') },         // calls: external:fetch
          },
        })
        </script>
        <template><p>
          {{ format(total) }}               // calls: Till.methods.format
          <b @click="fetch"/>               // calls: Till.methods.fetch
        </p></template>
    """)
    assert ("Till", "Till.computed.total") in edges(graph, "REFERENCES")


def test_what_is_not_read_is_a_gap():
    graph = build(
        {
            "components/shop/Row.vue": "<template><td/></template>",
            "Page.vue": "<template><shop-row/><RouterLink/></template>",
            "Pug.vue": "<template lang='pug'>\np {{ ring() }}\n</template>\n<script>\nfunction ring() {}</script>",
        }
    )
    found = {gap.path: gap for gap in graph.gaps}
    assert (found["Page.vue"].names, found["Page.vue"].hides) == (("Row",), ("IMPORTS",))
    assert "ring" in found["Pug.vue"].names
    assert node(graph, "Pug.ring")["start_line"] == 5
