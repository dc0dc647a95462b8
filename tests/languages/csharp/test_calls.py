from tests.resolve.helpers import check_calls


def test_overloads_are_chosen_by_type_name_and_nearness():
    check_calls("""
        --- Cart.cs
        class Base {
            public void Add(int id) {}
            public void Put(string name) {}
            public virtual void Clear() {}
        }
        class Cart : Base {
            public void Add(string name) {}
            public void Put(object anything) {}
            void Pay(long cents) {}
            void Pay(int cents, bool tip = false) {}
            void Pay(params string[] codes) {}
            void Pay<T>(List<T> items) {}
            public override void Clear() {
                Add(1);                    // calls: Base.Add
                Add($"{1}");               // calls: Cart.Add
                Put("the derived wins");   // calls: Cart.Put
                Pay(1L);                   // calls: Cart.Pay
                Pay(1);                    // calls: Cart.Pay#2
                Pay(tip: true, cents: 1);  // calls: Cart.Pay#2
                Pay("a", "b");             // calls: Cart.Pay#3
                Pay();                     // calls: Cart.Pay#3
                Pay<int>([1]);             // calls: Cart.Pay#4
                Clear();                   // calls: Cart.Clear
                base.Clear();              // calls: Base.Clear
            }
        }
    """)


def test_a_generic_type_and_its_plain_namesake_are_two():
    check_calls("""
        --- Result.cs
        class Result { public static void Log() {} public Cart Value => null; }
        class Result<T> : Result { public static new void Log() {} public new T Value { get; } }
        class Cart { public void Pay() {} }
        class Loan { public void Pay() {} }
        class Till {
            T Find<T>() => default;
            void Run<T>(Result plain, Result<Loan> loan, T bounded) where T : Loan {
                Result.Log();        // calls: Result.Log
                Result<int>.Log();   // calls: Result.Log#2
                plain.Value.Pay();   // calls: Cart.Pay
                loan?.Value!.Pay();  // calls: Loan.Pay
                bounded.Pay();       // calls: Loan.Pay
                Find<Cart>().Pay();  // calls: Till.Find Cart.Pay
            }
        }
    """)


def test_an_extension_needs_its_using_and_a_receiver_that_fits():
    check_calls("""
        --- Parcel.cs
        namespace Post;
        class Parcel {}
        class Scale { public int Weigh() => 0; }
        --- Extras.cs
        namespace Post.Extras;
        static class Weights {
            public static int Weigh(this Parcel parcel) => 0;
            public static int Weigh(this Scale scale) => 0;
            public static int Weigh(this Scale scale, int tare) => 0;
            public static T Second<T>(this IEnumerable<T> items) => default;
            extension(Parcel parcel) { public void Stamp() {} }
        }
        --- Decoy.cs
        namespace Other;
        static class Weights { public static int Weigh(this Post.Parcel parcel) => 0; }
        --- Clerk.cs
        using Post.Extras;
        namespace Post.Desk;
        class Clerk {
            void Quote(Parcel[] parcels, Scale scale, dynamic anything) {
                parcels[0].Weigh();        // calls: Post.Extras.Weights.Weigh
                scale.Weigh();             // calls: Post.Scale.Weigh
                scale.Weigh(1);            // calls: Post.Extras.Weights.Weigh#3
                parcels.Second().Stamp();  // calls: Post.Extras.Weights.Second Post.Extras.Weights.Stamp
                anything.Weigh();          // calls: unknown
                Vendor.Make().Weigh();     // calls: external:Vendor.Make unknown
            }
        }
    """)


def test_types_flow_through_linq_tasks_tuples_and_patterns():
    check_calls("""
        --- Shop.cs
        class Item { public void Pack() {} }
        class Cart { public List<Item> Items { get; } public void Pack() {} }
        record Line(Item Item, int Count);
        class Till {
            async Task Run(List<Cart> carts, Task<Cart> later, Dictionary<int, Item> byId, Line line, object it) {
                foreach (var item in carts.SelectMany(cart => cart.Items))
                    item.Pack();             // calls: Item.Pack
                foreach (var row in from cart in carts from item in cart.Items select new { cart, Thing = item }) {
                    row.cart.Pack();         // calls: Cart.Pack
                    row.Thing.Pack();        // calls: Item.Pack
                }
                var done = await later.ConfigureAwait(false);
                done.Pack();                 // calls: Cart.Pack
                if (byId.TryGetValue(1, out var found))
                    found.Pack();            // calls: Item.Pack
                foreach (var (_, value) in byId)
                    value.Pack();            // calls: Item.Pack
                var (first, _) = line;
                first.Pack();                // calls: Item.Pack
                (Cart Whole, Item Part) pair = default;
                pair.Whole.Pack();           // calls: Cart.Pack
                if (it is Line { Item: var inner })
                    inner.Pack();            // calls: Item.Pack
                carts.ForEach(
                    each => each.Pack());    // calls: Cart.Pack
                Vendor.Each(carts,
                    each => each.Pack());    // calls: unknown
            }
        }
    """)


def test_new_takes_the_type_that_is_asked_of_it():
    check_calls("""
        --- Shop.cs
        class Item { public Item() {} public Item(int id) : this() {} }  // calls: Item.Item
        class Box(Item item) : Item(1) {                                 // calls: Item.Item#2
            Item kept = new(1);                                          // calls: Item Item.Item#2
            Item[] many = [new()];                                       // calls: Item Item.Item
            async Task<Item> Make() => new();                            // calls: Item Item.Item
            void Add(Item more) {
                var box = new Box(
                    new())                                               // calls: Item Item.Item
                {
                    kept = new(2),                                       // calls: Item Item.Item#2
                };
            }
        }
    """)


def test_top_level_statements_local_functions_and_both_sides_of_an_if():
    check_calls("""
        --- Program.cs
        var clock = new Clock();
        clock.Tick();  // calls: Clock.Tick Clock.Tick#2
        Report();      // calls: Report
        void Report() => Console.WriteLine("done");  // calls: external:System.Console.WriteLine
        class Clock {
        #if FAST
            public void Tick() {}
        #else
            public void Tick() { Wind(); }  // calls: Clock.Wind
        #endif
            void Wind() {}
        }
    """)


def test_usings_and_project_references_settle_namesakes():
    check_calls("""
        --- Core/Core.csproj
        <Project Sdk="Microsoft.NET.Sdk" />
        --- Core/Tools.cs
        namespace Shop;
        public class Tools { public static void Log() {} public static void Twice() {} }
        --- Alien/Alien.csproj
        <Project Sdk="Microsoft.NET.Sdk" />
        --- Alien/Tools.cs
        namespace Shop;
        public class Tools { public static void Log() {} }
        --- Web/Web.csproj
        <Project Sdk="Microsoft.NET.Sdk.Web"><ItemGroup>
          <ProjectReference Include="..\\Core\\Core.csproj" /><Using Include="Shop" />
        </ItemGroup></Project>
        --- Web/Usings.cs
        global using static Shop.Tools;
        global using Kit = Shop.Tools;
        --- Web/Page.cs
        class Page {
            void Show() {
                Tools.Twice();  // calls: Shop.Tools.Twice
                Twice();        // calls: Shop.Tools.Twice
                Kit.Twice();    // calls: Shop.Tools.Twice
            }
        }
    """)
