from tests.resolve.helpers import check_calls, node


def test_a_macro_before_the_name_of_a_cpp_class_is_passed_over():
    graph = check_calls("""
        --- door.h
        class HOUSE_API Door {
        public:
            bool open() const;
        };
        struct DLLEXPORT Gate final : Door { void shut() {} };
        class HOUSE_DEPRECATED("old") HOUSE_API Hatch { public: void shut() {} };
        struct POINT origin {};
        --- door.cpp
        #include "door.h"
        bool Door::open() const { return true; }
        void leave(Door *door, Gate gate, Hatch hatch) {
            door->open();  // calls: Door.open
            gate.shut();   // calls: Gate.shut
            gate.open();   // calls: Door.open
            hatch.shut();  // calls: Hatch.shut
        }
    """)
    assert node(graph, "Door")["kind"] == "class"


def test_a_macro_costs_no_class_where_the_grammar_sees_no_error():
    check_calls("""
        --- door.h
        class HOUSE_API Door {
        public:
            bool open();
        };
        --- door.cpp
        #include "door.h"
        bool Door::open() { return true; }
        bool leave(Door *door) { return door->open(); }  // calls: Door.open
    """)


def test_swift_properties_take_their_type_from_a_wrapper_or_a_factory():
    check_calls("""
        --- Views.swift
        final class Basket {
            static let shared = Basket()
            static func filled() -> Basket { return Basket() }
            func empty() {}
        }
        final class Bin { func empty() {} }
        struct Aisle {
            @Environment(Basket.self) private var basket
            @Environment(\\.dismiss) private var dismiss
            @Logged(Basket.self) var unrelated
            @StateObject private var bin = Bin()
            @EnvironmentObject var other: Bin
            let made = Basket.filled()
            let common = Basket.shared
            func leave() {
                basket.empty()     // calls: Basket.empty
                dismiss.empty()    // calls: unknown
                unrelated.empty()  // calls: unknown
                bin.empty()        // calls: Bin.empty
                other.empty()      // calls: Bin.empty
                made.empty()       // calls: Basket.empty
                common.empty()     // calls: Basket.empty
            }
        }
    """)


def test_kotlin_receivers_from_a_constructor_property_a_result_and_a_construction():
    check_calls("""
        --- Desk.kt
        class Pen {
            fun fill() {}
        }
        class Cup {
            fun fill() {}
        }
        class Desk(private val pen: Pen, val cup: Cup) {
            fun spare(): Pen = pen
            fun tidy() {
                pen.fill()      // calls: Pen.fill
                cup.fill()      // calls: Cup.fill
                spare().fill()  // calls: Desk.spare Pen.fill
                Cup().fill()    // calls: Cup Cup.fill
            }
        }
    """)


def test_ruby_receivers_made_by_new_with_no_require():
    check_calls("""
        --- app/post/letter.rb
        module Post
          class Letter
            def seal; end
          end
        end
        --- app/jar.rb
        class Jar
          def seal; end
        end
        --- app/clerk.rb
        class Clerk
          def work
            letter = Post::Letter.new
            letter.seal               # calls: Post.Letter.seal
            Post::Letter.new(1).seal  # calls: Post.Letter Post.Letter.seal
            Jar.new.seal              # calls: Jar Jar.seal
          end
        end
    """)


def test_php_calls_a_method_of_what_stands_in_brackets():
    check_calls("""
        --- jobs.php
        <?php
        class Import { function run(): Export {} }
        class Export { function run() {} }
        function main($either) {
            (new Import())->run();         // calls: Import Import.run
            (new Export)->run();           // calls: Export Export.run
            ( new Import(1) )
                ->run()                    // calls: Import.run
                ->run();                   // calls: Export.run
            ($either ?? new Import())
                ->run();                   // calls: unknown
        }
    """)
