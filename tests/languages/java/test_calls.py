import pytest

from tests.resolve.helpers import check_calls

PETS = """
--- Cat.java
class Cat extends Pet { void feed() {} Dog rival() { return null; } }
--- Dog.java
class Dog extends Pet { void feed() {} }
--- Pet.java
class Pet { void feed() {} }
--- Use.java
import java.util.*;
import java.util.function.*;
import static java.util.stream.Collectors.*;
"""
LIST, STREAM = "external:java.util.List", "external:java.util.stream.Stream"

RULES = {
    "a variable has its declared type": """
        class Use {
            Cat pet;
            void run(Dog[] dogs, Cat... cats) {
                pet.feed();       // calls: Cat.feed
                Pet pet = new Dog();
                pet.feed();       // calls: Pet.feed
                this.pet.feed();  // calls: Cat.feed
                dogs[0].feed();   // calls: Dog.feed
                for (var cat : cats) cat.feed();  // calls: Cat.feed
                var rival = this.pet.rival();
                rival.feed();     // calls: Dog.feed
                ((Cat) pet).feed();               // calls: Cat.feed
                (true ? cats[0] : rival).feed();  // calls: Pet.feed
                (true ? null : rival).feed();     // calls: Dog.feed
            }
        }""",
    "a field, a method and a class may share a name": """
        class Use {
            Dog Cat;
            Cat Cat() { return new Cat(); }  // calls: Cat
            void run() {
                Cat.feed();    // calls: Dog.feed
                Cat().feed();  // calls: Use.Cat Cat.feed
            }
        }""",
    "patterns": """
        record Pair<T>(T first, Dog second) {}
        class Use {
            Dog it;
            void run(Object x) {
                if (x instanceof Cat it) it.feed();  // calls: Cat.feed
                it.feed();                           // calls: Dog.feed
                if (x instanceof Pair(Cat a, var b)) b.feed();  // calls: Dog.feed
                var pet = switch (x) {
                    case Cat c -> c.rival();         // calls: Cat.rival
                    default -> { yield it; }
                };
                pet.feed();                          // calls: Dog.feed
                if (!(x instanceof Cat it)) return;
                it.feed();                           // calls: Cat.feed
            }
        }""",
    "overloads go by the types of the arguments": """
        class Use {
            void f(Object x) {}
            void f(Pet x) {}
            void f(long x) {}
            void f(Integer x) {}
            void f(CharSequence x) {}
            void f(Cat first, Cat... rest) {}
            void run(Cat cat, String text, Integer boxed, List<Dog> dogs) {
                f(dogs);         // calls: Use.f
                f(cat);          // calls: Use.f#2
                f('c' + 1);      // calls: Use.f#3
                f(boxed);        // calls: Use.f#4
                f(1 + text);     // calls: Use.f#5
                f(cat, cat);     // calls: Use.f#6
                f(true);         // calls: Use.f
                f(text.length());  // calls: Use.f#3 external:java.lang.String.length
                f(dogs.get(0));    // calls: Use.f#2 external:java.util.List.get
            }
        }""",
    "overloads are inherited, from the JDK too": """
        class Base<T> extends ArrayList<T> { void put(T x) {} void put(int x) {} }
        class Use extends Base<Cat> {
            void put(Cat x) {
                super.put(x);  // calls: Base.put
                put(x);        // calls: Use.put
                put(1);        // calls: Base.put#2
                add(x);        // calls: external:java.util.ArrayList.add
                add("a");      // calls: Use.add
            }
            void add(String name) {}
        }""",
    "overloads go by the shape of a lambda": """
        class Use {
            void f(Runnable x) {}
            void f(Supplier<Cat> x) {}
            void f(Consumer<Dog> x) {}
            Cat cat() { return null; }
            void run() {
                f(() -> {});          // calls: Use.f
                f(() -> null);        // calls: Use.f#2
                f(() -> cat());       // calls: Use.f#2 Use.cat
                f(this::run);         // calls: Use.f
                f(it -> it.feed());   // calls: Use.f#3 Dog.feed
            }
        }""",
    "generics": """
        class Box<T extends Pet> {
            T item;
            T get() { item.feed(); return item; }  // calls: Pet.feed
            Box(T item) {}
        }
        class Use<T extends Dog> extends Box<Cat> {
            static <T> T first(List<? extends T> list) { return null; }
            static <T> T make(Class<T> type) { return null; }
            void run(Box<?> any, Box<T> own, List<Dog> dogs) {
                get().feed();      // calls: Box.get Cat.feed
                item.feed();       // calls: Cat.feed
                any.get().feed();  // calls: Box.get Pet.feed
                own.item.feed();   // calls: Dog.feed
                first(dogs).feed();            // calls: Use.first Dog.feed
                make(Cat.class).feed();        // calls: Use.make Cat.feed
                Use.<Cat>first(null).feed();   // calls: Use.first Cat.feed
                new Box<>(item).item.feed();   // calls: Box Box.Box Cat.feed
            }
        }""",
    "streams": f"""
        class Use {{
            void run(List<Cat> cats, Map<Cat, Dog> rivals) {{
                cats.stream()
                    .map(cat -> cat.rival())        // calls: {STREAM}.map Cat.rival
                    .collect(toList())
                    .get(0).feed();                 // calls: {LIST}.get Dog.feed
                rivals.entrySet().stream().map(Map.Entry::getKey).map(Cat::rival)
                    .forEach(dog -> dog.feed());    // calls: {STREAM}.forEach Dog.feed
                cats.stream().collect(groupingBy(
                    cat -> cat.rival()              // calls: Cat.rival
                )).forEach((dog, group) -> {{
                    dog.feed();                     // calls: Dog.feed
                    for (var cat : group) cat.feed();  // calls: Cat.feed
                }});
            }}
        }}""",
    "a lambda takes the type that is asked of it": """
        interface Visit<T> { void on(T pet); boolean equals(Object other); }
        class Use {
            Visit<Cat> field = pet -> pet.feed();  // calls: Cat.feed
            Function<Cat, Visit<Dog>> run(boolean flag) {
                field.on(null);                    // calls: Visit.on
                field = flag ? null : pet -> pet.feed();    // calls: Cat.feed
                Object o = (Visit<Dog>) pet -> pet.feed();  // calls: Dog.feed
                Comparator<Cat> order = Comparator.comparing(
                    pet -> pet.rival());           // calls: Cat.rival
                return cat -> pet -> pet.feed();   // calls: Dog.feed
            }
        }""",
    "inner classes see the members around them, after their own": """
        class Base { private void hidden() {} }
        class Use {
            int size() { return 0; }
            void hidden() {}
            class Inner extends Base {
                void run() { hidden(); }  // calls: Use.hidden
            }
            void run(Use other, Dog dog) {
                var made = new Object() { void go() {} };
                made.go();                // calls: Use.run.go
                other.new Inner().run();  // calls: Use.Inner Use.Inner.run
                class Local { void go() { dog.feed(); } }  // calls: Dog.feed
                new Local().go();         // calls: Use.run.Local Use.run.Local.go
                new ArrayList<Cat>() {{
                    size();               // calls: external:java.util.ArrayList.size
                    Use.this.size();      // calls: Use.size
                }};
            }
        }""",
    "constructors": """
        interface Greeter { default void greet() {} }
        class Base { Base(int x) {} Base(String x) {} }
        class Use extends Base implements Greeter {
            Use() { this(1); }            // calls: Use.Use#2
            Use(int x) { super("a"); }    // calls: Base.Base#2
            public void greet() {
                Greeter.super.greet();    // calls: Greeter.greet
                new Base(1) {};           // calls: Base Base.Base
                new StringBuilder();      // calls: external:java.lang.StringBuilder
            }
        }""",
    "enums and records": """
        enum Mode {
            FAST(1) { void run() { step(); } };  // calls: Mode.Mode Mode.step
            Mode(int speed) {}
            void run() {}
            void step() {}
        }
        record Home(Cat cat) {
            Home { cat.feed(); }            // calls: Cat.feed
        }
        class Use {
            void run(Home home) {
                Mode.FAST.run();            // calls: Mode.run
                Mode.values()[0].step();    // calls: Mode.step
                Mode.FAST.name();           // calls: external:java.lang.Enum.name
                home.cat().feed();          // calls: Cat.feed
                new Home(null);             // calls: Home Home.Home
            }
        }""",
    "an abstract method that the JDK also declares": """
        interface Sized { int size(); }
        interface Bag extends Collection<Cat>, Sized {}
        class Use { void run(Bag bag) {
            bag.size();  // calls: Sized.size
        } }""",
    "methods outside any class": """
        void main() { greet("a"); }  // calls: greet#2
        void greet(int times) {}
        void greet(String name) {}""",
    "Lombok's accessors": """
        import lombok.Data;
        @Data class Home { private Cat cat; }
        class Plain { private Cat cat; }
        class Use { void run(Home home, Plain plain) {
            home.getCat().feed();   // calls: Cat.feed
            plain.getCat().feed();  // calls: unknown
        } }""",
    "outside code is not guessed at": """
        import org.acme.Tool;
        import org.acme.web.*;
        import static org.acme.Checks.verify;
        class Use extends Tool {
            void feed(int amount) {}
            void run(Client client, Cat cat) {
                client.feed();        // calls: external:org.acme.web.Client.feed
                client.next().feed(); // calls: external:org.acme.web.Client.next
                verify(cat).feed();   // calls: external:org.acme.Checks.verify unknown
                feed();               // calls: external:org.acme.Tool.feed
                start();              // calls: external:org.acme.Tool.start
                client.each(it -> it.feed());  // calls: external:org.acme.web.Client.each unknown
                System.out.println(); // calls: external:java.io.PrintStream.println
            }
        }""",
}


@pytest.mark.parametrize("rule", RULES)
def test_a_call_is_bound_as_the_compiler_binds_it(rule):
    check_calls(PETS + RULES[rule])


def test_an_import_beats_the_package_which_beats_a_wildcard():
    check_calls("""
        --- air/Scale.java
        package air;
        public class Scale { public static void zero() {} public static class Pan {} }
        --- air/Crate.java
        package air;
        public class Crate { public static void pack() {} }
        --- air/List.java
        package air;
        public class List {}
        --- sea/Scale.java
        package sea;
        class Scale {}
        --- sea/Crate.java
        package sea;
        class Crate {}
        --- sea/Dock.java
        package sea;
        import air.Scale;
        import air.*;
        import static air.Scale.*;
        import static air.Crate.pack;
        class Dock { void run() {
            new Scale();      // calls: air.Scale
            new Crate();      // calls: sea.Crate
            new List();       // calls: air.List
            new sea.Scale();  // calls: sea.Scale
            new Pan();        // calls: air.Scale.Pan
            zero();           // calls: air.Scale.zero
            pack();           // calls: air.Crate.pack
            air.Crate.pack(); // calls: air.Crate.pack
        } }
    """)


@pytest.mark.parametrize(
    "manifests",
    [
        """
        --- app/pom.xml
        <project><parent><artifactId>old</artifactId></parent><artifactId>app</artifactId>
        <dependencies><dependency><artifactId>new-kit</artifactId></dependency></dependencies></project>
        --- one/pom.xml
        <project><artifactId>old</artifactId></project>
        --- two/pom.xml
        <project><artifactId>new-kit</artifactId></project>""",
        """
        --- app/build.gradle
        dependencies { implementation project(':two') }
        --- one/build.gradle
        --- two/build.gradle.kts""",
    ],
    ids=["maven", "gradle"],
)
def test_of_namesakes_a_module_sees_its_own_then_its_dependencies(manifests):
    check_calls(f"""{manifests}
        --- one/src/main/java/kit/Tool.java
        package kit;
        public class Tool {{ void old() {{}} }}
        --- one/src/test/java/kit/ToolTest.java
        package kit;
        class ToolTest {{ void run(Tool tool) {{ tool.old(); }} }}  // calls: kit.Tool.old
        --- two/src/main/java/kit/Tool.java
        package kit;
        public class Tool {{ public void fresh() {{}} }}
        --- app/src/main/java/App.java
        class App {{ void run(kit.Tool tool) {{ tool.fresh(); }} }}  // calls: kit.Tool.fresh
    """)
