from tests.resolve.helpers import build, check_calls, edges


def test_a_function_keeps_its_name_within_wrappers_that_run_it():
    graph = check_calls("""
        --- ui.tsx
        import React, { memo, useCallback, useMemo } from 'react'
        import { debounce } from 'lodash'
        function save() {}
        const Field = memo(React.forwardRef<Input, Props>((props, ref) => save()))
        const later = debounce(function () { save() }, 5)
        const soon = debounce(save, 5)
        const submit = validatedAction(schema, async (data, formData) => save())
        function Form() {
          const keep = useCallback(() => save(), [])
          const kept = useMemo(() => save(), [])
          keep()            // calls: ui.Form.keep
          later(); soon()   // calls: ui.later ui.save
          return <Field/>   // calls: ui.Field
        }
    """)
    callers = {caller for caller, callee in edges(graph, "CALLS") if callee == "ui.save"}
    assert callers == {"ui.Field", "ui.later", "ui.submit", "ui.Form.keep", "ui.Form"}


def test_the_actions_of_a_zustand_store_are_reached_by_selector_and_state():
    check_calls("""
        --- store.ts
        import { create } from 'zustand'
        import { persist } from 'zustand/middleware'
        interface Session { leave: () => void; quit: () => void }
        export const useSession = create<Session>()(persist((set, get) => ({
          leave: () => {},
          quit: () => { const state = get()
            state.leave() },  // calls: store.leave
        }), { name: 'session' }))
        --- exit.ts
        import { useSession } from './store'
        const leave = useSession((state) => state.leave)
        const { quit } = useSession()
        const state = useSession.getState()
        leave()        // calls: store.leave
        quit()         // calls: store.quit
        state.quit()   // calls: store.quit
    """)


def test_the_actions_of_a_pinia_store_are_reached_in_both_styles():
    check_calls("""
        --- stores.js
        import { defineStore } from 'pinia'
        export const useCart = defineStore('cart', { actions: { add() {} } })
        export const useUser = defineStore('user', () => { function leave() {}; return { leave } })
        --- page.js
        import { useCart, useUser } from './stores'
        const cart = useCart(), user = useUser()
        cart.add()    // calls: stores.actions.add
        user.leave()  // calls: stores.leave
        user.add()    // calls: unknown
    """)


def test_a_dynamic_import_is_followed_or_else_is_a_gap():
    check_calls("""
        --- pdf.js
        export function render() {}
        --- main.js
        const { render } = await import('./pdf.js')
        render()            // calls: pdf.render
        import('./pdf.js').then((module) =>
          module.render())  // calls: pdf.render
    """)
    graph = build({"main.js": "import(`./locales/words-${code}.js`)"})
    assert [gap.names for gap in graph.gaps if gap.hides == ("IMPORTS",)] == [("words-*",)]
