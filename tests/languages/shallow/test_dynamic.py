from tests.resolve.helpers import check_calls, edges, node


def test_php():
    graph = check_calls(r"""
        --- src/Cart.php
        <?php
        namespace Shop;
        trait Taxed { function tax() {} }
        class Base { function __construct() {} function total() {} }
        class Cart extends Base implements \Countable {
            use Taxed;
            static function make(): self {
                return new static();  // calls: Shop.Cart Shop.Base.__construct
            }
            function total() {
                parent::total();      // calls: Shop.Base.total
                $this->tax();         // calls: Shop.Taxed.tax
                tax();                // calls: unknown
            }
        }
        --- src/Decoy.php
        <?php
        namespace Other;
        class Cart { function total() {} }
        --- helpers.php
        <?php
        function helper() {}
        --- till.php
        <?php
        namespace Till;
        use Shop\{Cart as Basket};
        require_once __DIR__ . '/helpers.php';
        class Till {
            function __construct(private ?Basket $cart) {}
            function pay($anything) {
                $this->cart?->total();     // calls: Shop.Cart.total
                $anything->total();        // calls: unknown
                Basket::make()->total();   // calls: Shop.Cart.make Shop.Cart.total
                $twin = new \Other\Cart;   // calls: Other.Cart
                $twin->total();            // calls: Other.Cart.total
                $either = new Basket();
                $either = $anything;
                $either->total();          // calls: unknown
                helper();                  // calls: helper
            }
        }
    """)
    assert edges(graph, "IMPORTS") == {("till", "src.Cart"), ("till", "helpers")}
    assert edges(graph, "IMPLEMENTS") == {("Shop.Cart", "Shop.Taxed"), ("Shop.Cart", "external:Countable")}


def test_ruby():
    graph = check_calls("""
        --- lib/shop/cart.rb
        module Shop
          module Taxed
            def tax; end
          end
          class Base
            def initialize; end
            def tax; end
            def size; end
          end
          class Cart < Base
            include Taxed
            attr_reader :size
            class << self
              private
              def stock; end
            end
            def shown; end
            def self.total
              new         # calls: Shop.Cart Shop.Base.initialize
            end
            def total(items)
              tax         # calls: Shop.Taxed.tax
              size        # calls: unknown
              items.tax   # calls: unknown
              items.each do |tax|
                tax       # calls: nothing
              end
            end
            private
            def hidden; end
          end
        end
        --- lib/shop/more.rb
        class Shop::Cart
          def pay
            total []  # calls: Shop.Cart.total#2
          end
        end
        --- decoy.rb
        class Cart
          def self.total; end
        end
        --- till.rb
        require "json"
        require "shop/cart"
        require_relative "decoy"
        module Shop
          def self.run
            Cart.total       # calls: Shop.Cart.total
            ::Cart.total     # calls: Cart.total
            cart = Cart.new  # calls: Shop.Cart Shop.Base.initialize
            cart.pay         # calls: Shop.Cart.pay
            Cart.pay         # calls: unknown
          end
        end
    """)
    assert edges(graph, "IMPORTS") == {("till", "external:json"), ("till", "lib.shop.cart"), ("till", "decoy")}
    assert edges(graph, "INHERITS_FROM") == {("Shop.Cart", "Shop.Base")}
    assert node(graph, "Shop.Cart.shown")["is_public"]
    assert not node(graph, "Shop.Cart.hidden")["is_public"]


def test_lua():
    graph = check_calls("""
        --- lua/shop/cart.lua
        local M = {}
        local function tax() end
        function M.total()
          tax()  -- calls: lua.shop.cart.tax
        end
        function M:pay(other)
          self:total()   -- calls: lua.shop.cart.M.total
          other:total()  -- calls: unknown
        end
        function shared() end
        return M
        --- lua/shop/json.lua
        local function encode() end
        return { encode = encode, decode = function() end }
        --- main.lua
        local cart = require("shop.cart")
        local own = require "shop.json"
        local json = require("json")
        local total = cart.total
        local List = class()
        function List:push() end
        local function run(shared)
          cart.total()   -- calls: lua.shop.cart.M.total
          total()        -- calls: lua.shop.cart.M.total
          own.encode()   -- calls: lua.shop.json.encode
          own.decode()   -- calls: lua.shop.json.decode
          json.encode()  -- calls: external:json.encode
          List.push()    -- calls: main.List.push
          tax()          -- calls: unknown
          shared()       -- calls: unknown
        end
        shared()         -- calls: lua.shop.cart.shared
    """)
    assert edges(graph, "IMPORTS") == {("main", "lua.shop.cart"), ("main", "lua.shop.json"), ("main", "external:json")}
