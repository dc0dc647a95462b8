from tests.resolve.helpers import check_calls, edges, node


def test_kotlin():
    graph = check_calls("""
        --- Cart.kt
        package shop
        interface Priced {
            fun total(): Int
        }
        open class Base
        class Cart(val size: Int) : Base(), Priced {
            constructor(a: Int, b: Int) : this(a)
            override fun total(): Int = 0
            fun each(step: Int, action: () -> Unit) {}
            companion object {
                fun empty(): Cart = Cart(0)  // calls: shop.Cart
            }
        }
        fun tax(): Int = 0
        private fun hidden() {}
        --- Decoy.kt
        package other
        fun tax(): Int = 1
        --- Till.kt
        package till
        import shop.*
        import other.tax as levy
        import outside.Clock
        fun pay(cart: Cart?, items: List<Cart>) {
            cart?.total()            // calls: shop.Cart.total
            tax()                    // calls: shop.tax
            levy()                   // calls: other.tax
            hidden()                 // calls: unknown
            Clock.now()              // calls: external:outside.Clock.now
            val made = Cart(1, 2)    // calls: shop.Cart shop.Cart.constructor
            made.each(1) { }         // calls: shop.Cart.each
            Cart.empty().total()     // calls: shop.Cart.empty shop.Cart.total
            for (cart in items) {
                cart.total()         // calls: unknown
            }
        }
    """)
    assert edges(graph, "INHERITS_FROM", "IMPLEMENTS") == {("shop.Cart", "shop.Base"), ("shop.Cart", "shop.Priced")}
    assert edges(graph, "OVERRIDES") == {("shop.Cart.total", "shop.Priced.total")}
    assert edges(graph, "IMPORTS") == {("Till", "Cart"), ("Till", "Decoy"), ("Till", "external:outside.Clock")}


def test_scala():
    graph = check_calls("""
        --- Cart.scala
        package shop
        trait Priced { def total(): Int }
        class Cart(size: Int) extends Priced {
          def total(): Int = 0
        }
        object Cart {
          def apply(): Cart = new Cart(0)  // calls: shop.Cart
          def tax(rate: Int)(sum: Int): Int = 0
        }
        case class Item(id: Int)
        --- Decoy.scala
        package other
        object Cart { def tax(rate: Int): Int = 1 }
        --- Till.scala
        package till
        import shop.{Cart => Basket, Item}
        object Till {
          def pay(cart: Basket, anything: Any): Unit = {
            cart.total()         // calls: shop.Cart.total
            Basket.tax(1)(2)     // calls: shop.Cart.tax
            val made = Basket()  // calls: shop.Cart.apply
            made.total()         // calls: shop.Cart.total
            Item(1)              // calls: shop.Item
            other.Cart.tax(1)    // calls: other.Cart.tax
            anything match {
              case Some(cart) => cart.total()  // calls: unknown
            }
          }
        }
    """)
    assert edges(graph, "IMPLEMENTS") == {("shop.Cart", "shop.Priced")}
    assert edges(graph, "IMPORTS") == {("Till", "Cart")}


def test_swift():
    graph = check_calls("""
        --- Package.swift
        import PackageDescription
        --- Sources/Shop/Cart.swift
        public protocol Priced {
            func total() -> Int
        }
        public struct Cart {
            init(size: Int = 0) {}
            func add(id: Int) {}
            func add(name: String, then: () -> Void) {}
        }
        --- Sources/Shop/Prices.swift
        extension Cart: Priced {
            func total() -> Int {
                add(id: 1)  // calls: Cart.add
                return 0
            }
        }
        --- Sources/Other/Decoy.swift
        func tax() {}
        --- Sources/Till/Till.swift
        import Shop
        func pay(for cart: Cart, others: [Cart]) throws {
            try cart.total()          // calls: Cart.total
            cart.add(name: "a") { }   // calls: Cart.add#2
            cart.add(price: 1)        // calls: unknown
            let made = Cart()         // calls: Cart Cart.init
            made.total()              // calls: Cart.total
            tax()                     // calls: unknown
            others[0].total()         // calls: unknown
        }
    """)
    assert edges(graph, "IMPLEMENTS") == {("Cart", "Priced")}
    assert edges(graph, "OVERRIDES") == {("Cart.total", "Priced.total")}
    assert ("Sources.Till.Till", "Sources.Shop.Cart") in edges(graph, "IMPORTS")


def test_dart():
    graph = check_calls("""
        --- pubspec.yaml
        name: shop
        --- lib/shop.dart
        export 'cart.dart';
        --- lib/cart.dart
        part 'tax.dart';
        class Base {
          int total() => 0;
        }
        class Cart extends Base {
          Cart();
          Cart.empty();
          int total() {
            return super.total() + _tax();  // calls: lib.cart.Base.total lib.tax._tax
          }
        }
        void close() {}
        --- lib/tax.dart
        part of 'cart.dart';
        int _tax() => 0;
        --- lib/decoy.dart
        void open() {}
        --- bin/till.dart
        import 'dart:io';
        import 'package:shop/shop.dart' hide close;
        import '../lib/decoy.dart' as decoy;
        void pay(Cart cart, anything) async {
          cart.total();               // calls: lib.cart.Cart.total
          anything.total();           // calls: unknown
          final made = Cart.empty();  // calls: lib.cart.Cart lib.cart.Cart.empty
          made.total();               // calls: lib.cart.Cart.total
          Cart().total();             // calls: lib.cart.Cart lib.cart.Cart.Cart lib.cart.Cart.total
          decoy.open();               // calls: lib.decoy.open
          open();                     // calls: unknown
          close();                    // calls: unknown
          _tax();                     // calls: unknown
        }
    """)
    assert edges(graph, "OVERRIDES") == {("lib.cart.Cart.total", "lib.cart.Base.total")}
    assert {target for source, target in edges(graph, "IMPORTS") if source == "bin.till"} == {
        "external:dart:io",
        "lib.shop",
        "lib.decoy",
    }
    pay = node(graph, "bin.till.pay")
    assert (pay["start_line"], pay["end_line"], pay["is_async"]) == (4, 14, True)
