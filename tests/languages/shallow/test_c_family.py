from tests.resolve.helpers import build, check_calls, edges, node


def test_c_calls_need_a_declaration_in_sight():
    graph = check_calls("""
        --- include/list.h
        typedef struct { int size; } List;
        int push(List *list);
        #define TWICE(x) ((x) * 2)
        --- src/list.c
        #include "list.h"
        static int grow(void) { return 0; }
        /* Adds an item. */
        int push(List *list) {
            if (list && list->size) return 1;
            return grow();  // calls: grow
        }
        --- tests/stubs.c
        int open(const char *path) { return 0; }
        --- src/main.c
        #include <stdio.h>
        #include <list.h>
        void run(int (*push)(List *), List *list) {
            push(list);     // calls: unknown
            list->push();   // calls: unknown
        }
        int main(void) {
            push(0);        // calls: push
            TWICE(1);       // calls: TWICE
            grow();         // calls: unknown
            open("x");      // calls: unknown
        }
    """)
    assert edges(graph, "IMPORTS") == {
        ("src.list", "include.list"),
        ("src.main", "include.list"),
        ("src.main", "external:stdio.h"),
    }
    push = node(graph, "push")
    assert (push["path"], push["start_line"], push["end_line"]) == ("src/list.c", 4, 7)
    assert (push["parameters"], push["complexity"], push["docstring"]) == (["list"], 3, "Adds an item.")
    assert node(graph, "List")["kind"] == "struct"
    assert not node(graph, "grow")["is_public"]


def test_cpp_joins_declarations_with_their_definitions():
    graph = check_calls("""
        --- shop.h
        namespace shop {
        struct Priced { virtual int total(int tax = 0) const = 0; void name() {} };
        class Cart : public Priced {
         public:
          Cart(int size);
          int total(int tax = 0) const override;
          void add(int id);
          void add(const char *name);
          void name() {}
        };
        template <class T> struct Ref { T *operator->(); void name() {} };
        int total(int tax);
        }
        --- shop.cpp
        #include "shop.h"
        namespace shop {
        Cart::Cart(int size) {}
        void Cart::add(int id) {
          total();          // calls: shop.Cart.total
          shop::total(1);   // calls: shop.total
        }
        void Cart::add(const char *name) {}
        int Cart::total(int tax) const { return 0; }
        }
        int shop::total(int tax) { return 0; }
        --- main.cpp
        #include "shop.h"
        using namespace shop;
        template <class T> void use(Cart &cart, T other, Ref<Cart> ref) {
          cart.total();             // calls: shop.Cart.total
          cart.add(1);              // calls: unknown
          other.total();            // calls: unknown
          ref->name();              // calls: unknown
          auto made = new Cart(2);  // calls: shop.Cart shop.Cart.Cart
          made->name();             // calls: shop.Cart.name
          Cart local(3);            // calls: shop.Cart shop.Cart.Cart
          total(1);                 // calls: shop.total
        }
    """)
    assert edges(graph, "INHERITS_FROM") == {("shop.Cart", "shop.Priced")}
    assert edges(graph, "OVERRIDES") == {("shop.Cart.total", "shop.Priced.total")}
    assert ("shop.Cart", "shop.Cart.add#2") in edges(graph, "DEFINES")


def test_export_macros_do_not_hide_a_class():
    graph = build("""
        --- node.h
        LIB_BEGIN_NAMESPACE
        class LIB_API Node {
         public:
          Node();
          LIB_INLINE int size() const LIB_NOEXCEPT { return 0; }
        };
    """)
    assert ("Node", "Node.size") in edges(graph, "DEFINES")
