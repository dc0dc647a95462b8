from tests.resolve.helpers import check_calls, edges


def test_markup_uses_the_script_and_blocks_declare_their_own_names():
    graph = check_calls("""
        --- package.json
        {}
        --- src/lib/money.ts
        export function pence() {}
        export class Coin { flip() {} }
        export async function mint() { return new Coin() }
        export const purse = {}
        --- src/Till.svelte
        <script lang="ts">
          import { pence, mint, purse, Coin } from '$lib/money'
          let coins: Coin[] = $state([])
          function ring() {}
          function tip() {}
          $: doubled = pence()                    // calls: src.lib.money.pence
        </script>
        <!-- {pence()} --> it's pence()           // calls: nothing
        <svelte:head><script>pence()</script></svelte:head> // calls: nothing
        <a href="/{pence()}" title="a > b use:ring">x</a>   // calls: src.lib.money.pence
        <b on:click={() => ring({ a: '}' }, `}${1}'`)} {...rest} use:tip/> // calls: src.Till.ring src.Till.tip
        {#each coins as coin, i (coin.flip())}    // calls: src.lib.money.Coin.flip
          {@const ring = coin.other}{ring()}      // calls: unknown
        {:else}{ring()}                           // calls: src.Till.ring
        {/each}
        {#await mint()}<p>wait
        {:then made}{made.flip()}                 // calls: src.lib.money.Coin.flip
        {:catch error}{/await}
        {#if $purse}<br>{:else if pence()}{/if}   // calls: src.lib.money.pence
        {#snippet row(ring)}{ring()}{/snippet}    // calls: unknown
        {@render row(1)}                          // calls: src.Till.row
        <List let:ring>{ring()}</List>            // calls: unknown
        <style>p { color: ring() }</style>
    """)
    assert ("src.Till", "src.lib.money.purse") in edges(graph, "REFERENCES")
    assert not [gap for gap in graph.gaps if gap.cause == "syntax_error"]
