from tests.resolve.helpers import check_calls


def test_a_call_follows_the_receiver_not_the_method_name():
    check_calls("""
        --- shop/cart.py
        class Cart:
            def total(self): ...
        class Invoice:
            def total(self): ...
        --- shop/checkout.py
        from shop.cart import Cart as Basket
        def pay(basket: Basket, anything, words: list):
            basket.total()    # calls: shop.cart.Cart.total
            anything.total()  # calls: unknown
            words.total()     # calls: external:list.total
    """)
