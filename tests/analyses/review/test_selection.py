"""Which test files `--tests` gives, where a framework stands between a test and the code."""

import pytest

from codewitness import Codewitness
from codewitness.analyses.review.selection import Selection
from codewitness.snapshot import revisions
from codewitness.snapshot.comparison import Revision
from tests.support import write_tree

SHOP = """
    --- shop/settings.py
    ROOT_URLCONF = "shop.urls"
    TIME_ZONE = "UTC"
    MIDDLEWARE = ["shop.guards.Locale"]
    --- shop/guards.py
    from django.dispatch import receiver

    class Locale:
        def __init__(self, onward): ...
        def __call__(self, request): ...

    def count_visit(): ...

    def cors(*methods):
        def decorate(view):
            def wrapper(request):
                count_visit()
                return view(request)
            return wrapper
        return decorate

    @receiver
    def greet(sender): ...

    def item(): ...
    --- shop/templatetags/words.py
    from django import template
    register = template.Library()

    @register.filter
    def shout(text): ...

    @register.filter(name="euros")
    def in_euros(number): ...
    --- shop/urls.py
    from django.urls import path
    from shop import views
    urlpatterns = [path("cart/", views.cart), path("pay/", views.pay), path("mail/", views.mail)]
    --- shop/views.py
    from django.shortcuts import redirect, render
    from django.views.decorators.http import require_POST
    from shop.forms import Order
    from shop.guards import cors
    from shop.settings import TIME_ZONE

    def page(request, name):
        return render(request, f"{name}.html", {"zone": TIME_ZONE})

    def cart(request):
        return render(request, "cart.html")

    @require_POST
    def pay(request):
        return redirect("/cart/")

    @cors("POST")
    @require_POST
    def mail(request, name):
        return render(request, "mail/%s-body.html" % name), render(request, "mail/note-body.txt")
    --- shop/templates/cart.html
    {% include "price.html" %} <a href="{% url 'pay' %}"></a>
    --- shop/templates/price.html
    {{ item.price }}
    --- shop/templates/mail/receipt-body.html
    {{ item.weight|euros }} {% if size %}<script src="{% static 'cart.js' %}"></script>{% endif %}
    --- shop/templates/mail/note-body.txt
    Your {{ item.volume }} is on its way
    --- shop/templates/404.html
    {{ item.colour }}
    --- shop/models.py
    from django.db import models

    class Item(models.Model):
        def price(self): ...
        def weight(self): ...
        def colour(self): ...
        def margin(self): ...
        def volume(self): ...
        def size(self): ...
        def archive(self): ...
        def save(self): ...
    --- shop/migrations/0002_weigh.py
    from django.db import migrations

    def weigh(apps, editor):
        for each in apps.get_model("shop", "Item").objects.all():
            each.weight()

    class Migration(migrations.Migration):
        operations = [migrations.RunPython(weigh)]
    --- shop/forms.py
    import requests
    from django import forms
    from huey.contrib.djhuey import task

    class Picker(forms.TextInput):
        def __init__(self): ...

    class Order(forms.Form):
        item = forms.CharField(widget=Picker)

        def count(self): ...

    def tell(address):
        requests.post(address)

    def tally(things):
        return things.count()

    class Coupon(forms.Form):
        def discount(self): ...

    KINDS = {"coupon": Coupon}

    def sample():
        return Coupon()

    def apply(kind):
        return KINDS[kind]().discount()

    def prune(): ...
    def purge(): ...

    @task()
    def later(): ...
    def soon(): later()
    --- shop/apps.py
    import django
    def prepare(): ...
    prepare()
    --- deploy.yml
    router: proxy.rules.prune.enabled
    job: shop.forms:purge
    --- tests/test_order.py
    import shop.apps
    from shop.forms import Order
    def test_order(): Order()
    --- tests/test_apply.py
    from shop.forms import apply
    def test_apply(): apply("coupon")
    --- tests/test_tell.py
    from shop.forms import tally, tell
    def test_tell(): tell(tally([]))
    --- shop/admin.py
    from django.contrib import admin

    @admin.register("shop.Item")
    class ItemAdmin(admin.ModelAdmin):
        list_display = ("margin",)
    --- shop/management/commands/purge.py
    from django.core.management.base import BaseCommand
    from shop.models import Item

    class Command(BaseCommand):
        def handle(self, item: Item):
            item.archive()
            item.save()
    --- static/cart.js
    function refresh() { fetch("/cart/"); }
    refresh();
    --- static/cart.test.js
    test("nothing", () => {});
    --- examples/demo.py
    def greet(): ...
    greet()
    --- tests/test_cart.py
    from django.test import Client
    def test_cart(): Client().get("/cart/")
    --- tests/test_pay.py
    from django.test import Client
    def test_pay(): Client().post("/pay/", follow=True)
    --- tests/test_mail.py
    from django.test import Client
    def test_mail(): Client().post("/mail/")
    --- tests/test_purge.py
    from django.core.management import call_command
    def test_purge(): call_command("purge")
    --- tests/test_admin.py
    def test_admin(admin_site): admin_site.visit()
    --- tests/test_item.py
    from shop.models import Item
    def test_item(): Item()
    --- tests/test_shout.py
    from shop.guards import greet
    from shop.templatetags.words import shout
    def test_shout(): shout(""), greet("")
    --- tests/test_inline.py
    from django.template import Template
    def test_inline(): Template("{{ 1|euros }}")
"""
ALL = "all"


@pytest.fixture(scope="module")
def revision(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selection")
    with Codewitness(home=folder / "home", embeddings=False) as witness:
        witness.index(write_tree(folder / "shop", SHOP))
        with witness.session() as reader:
            yield Revision(reader, revisions.sources_at(reader, "shop", reader.snapshot("shop").commit))


@pytest.mark.parametrize(
    ("changed", "chosen"),
    [
        pytest.param("Function:shop/views.py:pay", "test_pay", id="a link in a template runs no view"),
        pytest.param("Function:shop/views.py:cart", "cart.test test_cart test_pay", id="a redirect, and a script"),
        pytest.param("Module:shop/views.py", "cart.test test_cart test_mail test_pay", id="a request loads a module"),
        pytest.param("Function:shop/models.py:Item.weight", "test_item test_mail", id="a computed template"),
        pytest.param("Function:shop/models.py:Item.price", "cart.test test_cart test_item test_pay", id="an include"),
        pytest.param("Function:shop/models.py:Item.colour", ALL, id="a template that no code names"),
        pytest.param("Function:shop/models.py:Item.margin", "test_admin test_item", id="a name in an admin's list"),
        pytest.param("Function:shop/models.py:Item.archive", "test_purge", id="a command"),
        pytest.param("Function:shop/models.py:Item.save", "test_item test_purge", id="what Django calls on a model"),
        pytest.param("Variable:shop/settings.py:TIME_ZONE", ALL, id="a setting that the project reads too"),
        pytest.param("Function:shop/guards.py:Locale.__call__", ALL, id="middleware"),
        pytest.param("Function:shop/guards.py:Locale.__init__", ALL, id="its constructor"),
        pytest.param("Function:shop/guards.py:count_visit", "test_mail", id="a decorator's wrapper"),
        pytest.param("Function:shop/guards.py:cors", ALL, id="what runs when a framework loads a module"),
        pytest.param("Function:shop/guards.py:greet", ALL, id="registered, though a test calls it"),
        pytest.param("Function:shop/guards.py:item", "", id="a template's variable is no function"),
        pytest.param("Function:shop/models.py:Item.size", "test_item", id="nor a method"),
        pytest.param("Function:shop/models.py:Item.volume", "test_item test_mail", id="an email's text"),
        pytest.param("Function:shop/templatetags/words.py:shout", "test_shout", id="a filter of no template"),
        pytest.param("Function:shop/templatetags/words.py:in_euros", "test_inline test_mail", id="its other name"),
        pytest.param("Function:shop/forms.py:Picker.__init__", ALL, id="a widget, made as the URLs are loaded"),
        pytest.param("Function:shop/forms.py:Order.count", "test_order", id="a namesake where no instance can be"),
        pytest.param("Function:shop/forms.py:Coupon.discount", "test_apply", id="a class in a table"),
        pytest.param("Function:shop/forms.py:prune", "", id="a word in configuration"),
        pytest.param("Function:shop/forms.py:purge", ALL, id="its dotted name there"),
        pytest.param("Function:shop/forms.py:later", ALL, id="a task of a queue that is not read"),
        pytest.param("Function:shop/apps.py:prepare", ALL, id="Django loads it, though a test imports it too"),
        pytest.param("Function:static/cart.js:refresh", "cart.test", id="a page's script"),
        pytest.param("Function:examples/demo.py:greet", "", id="a sample"),
    ],
)
def test_the_tests_widen_only_by_what_may_run_the_code(revision, changed, chosen):
    number = revision.number(changed)
    selection = Selection(revision, [number], [number], [])
    names = " ".join(path.rpartition("/")[2].rpartition(".")[0] for path in selection.files)
    assert (ALL if selection.reasons else names) == chosen
