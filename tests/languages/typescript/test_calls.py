import pytest

from tests.resolve.helpers import check_calls, edges, node

PARTS = """
    --- parts.ts
    export class Bolt { turn() {} }
    export class Nut { turn() {} }
"""


@pytest.mark.parametrize(
    ("annotation", "use"),
    [
        ("Bolt | undefined", "x!"),
        ("Bolt & { size: number }", "x"),
        ("Readonly<Bolt>", "x"),
        ("readonly Bolt[]", "x[0]"),
        ("Array<Bolt>", "x.filter(Boolean).find(Boolean)"),
        ("[Nut, Bolt]", "x[1]"),
        ("Map<Nut, Bolt>", "x.get(1)"),
        ("Set<Bolt>", "[...x][0]"),
        ("Record<string, Bolt>", "x.any"),
        ("{ [key: string]: Bolt }", "Object.values(x)[0]"),
        ("{ nut: Nut; bolt: Bolt }['bolt']", "x"),
        ("Promise<Bolt>", "await x"),
        ("(nut: Nut) => Bolt", "x(1)"),
        ("{ (nut: Nut): Bolt }", "x(1)"),
        ("typeof Bolt", "new x()"),
        ("ReturnType<() => Bolt>", "x"),
        ("Nut", "x as Bolt"),
        ("Nut[]", "x.map(() => new Bolt())[0]"),
    ],
)
def test_an_annotation_gives_the_receiver(annotation, use):
    check_calls(f"""{PARTS}
    --- m.ts
    import {{ Bolt, Nut }} from "./parts";
    async function f(x: {annotation}) {{
      const y = {use};
      y?.turn();  // calls: parts.Bolt.turn
    }}
    """)


def test_a_lambda_takes_its_parameters_from_where_it_is_used():
    check_calls(
        PARTS
        + """
    --- m.ts
    import { Bolt, Nut } from "./parts";
    type Handler<T> = (part: T) => void;
    interface Plugin { start(nut: Nut): void; hooks: { stop: Handler<Bolt> } }
    class Stream<T> {
      constructor(start: (this: Nut, part: T) => void) {}
      map<R>(change: (part: T) => R): Stream<R> {}
    }
    function f(bolts: Stream<Bolt>, nuts: Nut[], quick: boolean): Handler<Nut> {
      bolts
        .map((bolt) => nuts[0])
        .map(
          (nut) => nut.turn());  // calls: parts.Nut.turn
      new Stream<Bolt>(quick ? null : function (bolt) {
        bolt.turn();  // calls: parts.Bolt.turn
        this.turn();  // calls: parts.Nut.turn
      });
      const plugin: Plugin = {
        start(nut) { nut.turn() },               // calls: parts.Nut.turn
        hooks: { stop: (bolt) => bolt.turn() },  // calls: parts.Bolt.turn
      };
      return (nut) => nut.turn();  // calls: parts.Nut.turn
    }
    """
    )


def test_classes_interfaces_and_overrides():
    graph = check_calls("""
        --- m.ts
        interface Runs { run(): void }
        type Stops = { stop(): void };
        abstract class Base implements Runs {
          constructor(protected peer: Runs) {}
          abstract run(): void;
          static run() {}
          self(): this { return this }
        }
        class Fast extends Base implements Stops {
          #spare = new Fast(this);  // calls: m.Fast m.Fast.constructor
          constructor(peer: Runs) {
            super(peer);  // calls: m.Base.constructor
          }
          run() {
            this.peer.run();          // calls: m.Runs.run
            this.#spare.self().stop();  // calls: m.Base.self m.Fast.stop
            Base.run();               // calls: m.Base.run#2
            run();                    // calls: unknown
            [].forEach(function () {
              this.stop();            // calls: unknown
            });
          }
          stop = () => this.run();  // calls: m.Fast.run
        }
    """)
    assert edges(graph, "IMPLEMENTS") == {("m.Base", "m.Runs"), ("m.Fast", "m.Stops")}
    assert edges(graph, "OVERRIDES") == {
        ("m.Base.run", "m.Runs.run"),
        ("m.Fast.run", "m.Base.run"),
        ("m.Fast.stop", "m.Stops.stop"),
    }


def test_overload_signatures_type_the_call_but_make_one_function():
    graph = check_calls(
        PARTS
        + """
    --- m.ts
    import { Bolt, Nut } from "./parts";
    function pick(): Bolt;
    function pick(size: number): Nut;
    function pick(size?: number): any {}
    pick().turn();   // calls: m.pick parts.Bolt.turn
    pick(4).turn();  // calls: m.pick parts.Nut.turn
    """
    )
    assert node(graph, "m.pick")["start_line"] == 4


def test_type_tests_and_guards_narrow():
    check_calls(
        PARTS
        + """
    --- m.ts
    import { Bolt, Nut } from "./parts";
    declare const isNut: (x: any) => x is Nut;
    function f(x: any, y: Bolt | Nut) {
      x instanceof Bolt && x.turn();  // calls: parts.Bolt.turn
      if (x.part instanceof Nut)
        x.part.turn();  // calls: parts.Nut.turn
      if (isNut(x) || x instanceof Bolt)
        x.turn();  // calls: parts.Bolt.turn parts.Nut.turn
      x.turn();    // calls: unknown
      if (!isNut(y)) return;
      y.turn();    // calls: parts.Nut.turn
    }
    """
    )


def test_scopes_patterns_and_a_type_that_shares_a_values_name():
    check_calls(
        PARTS
        + """
    --- m.ts
    import { Bolt, Nut } from "./parts";
    interface Kit { bolt: Bolt; nuts: Nut[] }
    function Kit(): Kit {}
    namespace Shed.Shelf { export function sort() {} }
    function f({ bolt: first, nuts: [nut] }: Kit, stock: Map<Nut, Bolt>) {
      first.turn();  // calls: parts.Bolt.turn
      nut.turn();    // calls: parts.Nut.turn
      for (const [, nut] of stock)
        nut.turn();  // calls: parts.Bolt.turn
      { const later = 1 }
      later();       // calls: m.f.later
      function later() {}
      Kit().bolt.turn();  // calls: m.Kit parts.Bolt.turn
      Shed.Shelf.sort();  // calls: m.Shed.Shelf.sort
    }
    """
    )


@pytest.mark.parametrize("extension", ["tsx", "jsx"])
def test_an_element_calls_its_component(extension):
    check_calls(f"""
        --- Button.{extension}
        export default function Button() {{}}
        export const div = () => null;
        --- App.{extension}
        import Button, {{ div }} from "./Button";
        export const App = () => (
          <div  // calls: nothing
          >
            <Button  // calls: Button.Button
              onClick={{() => div()}}  // calls: Button.div
            >go</Button>
          </div>
        );
    """)


def test_prototypes_and_object_literals():
    check_calls("""
        --- m.js
        function Pump() { this.valve = new Valve() }
        Pump.prototype.start = function () {
          this.valve.open();  // calls: m.Valve.open
          this.stop();        // calls: m.Pump.stop
        };
        Pump.prototype.stop = function () {};
        function Valve() {}
        Valve.prototype = { open() {} };
        const tools = {
          Pump,
          check() { this.mend() },  // calls: m.tools.mend
          mend: () => this.check(),  // calls: unknown
        };
        new tools.Pump().start();  // calls: m.Pump m.Pump.start
        tools.check.call(null);    // calls: m.tools.check
    """)


def test_jsdoc_gives_javascript_its_types():
    check_calls(
        PARTS
        + """
    --- m.js
    /** @typedef {import("./parts").Bolt} Bolt */
    /** @import { Nut } from "./parts" */
    /**
     * @param {?Bolt} bolt
     * @param {Array.<Nut>} [nuts]
     * @param {Object} other
     * @returns {Nut[]}
     */

    function f(bolt, nuts, other) {
      bolt.turn();     // calls: parts.Bolt.turn
      nuts[0].turn();  // calls: parts.Nut.turn
      other.turn();    // calls: unknown
      /** @type {Bolt} */
      const found = other.find();
      found.turn();    // calls: parts.Bolt.turn
      f()[0].turn();   // calls: m.f parts.Nut.turn
    }
    """
    )
