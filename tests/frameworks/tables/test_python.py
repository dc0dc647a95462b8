from tests.frameworks.tables.helpers import check_tables
from tests.resolve.helpers import build, edges


def test_django():
    graph = check_tables(
        """
        --- shop/apps.py
        from django.apps import AppConfig
        class Config(AppConfig):
            label = "store"
        --- shop/models/orders.py
        from django.db import models
        class Stamped(models.Model):
            owner = models.ForeignKey("Buyer", related_name="things")
            class Meta:
                abstract = True
        class Buyer(models.Model):
            class Meta:
                db_table = "people"
        class Open(models.QuerySet):
            def purge(self):
                self.filter(old=True).delete()  # tables: writes store_order
        from some_package import Versioned
        class Tag(Versioned):
            name = models.CharField()
        class Order(Stamped):
            tags = models.ManyToManyField(Tag)
            objects = Open.as_manager()
        class RushOrder(Order):
            class Meta:
                proxy = True
        --- shop/views.py
        from django import forms
        from django.shortcuts import get_object_or_404
        from django.views.generic import DeleteView
        from shop.models.orders import Buyer, Order, RushOrder, Tag
        class OrderForm(forms.ModelForm):
            class Meta:
                model = Order
        class Drop(DeleteView):  # tables: reads store_tag, writes store_tag
            model = Tag
        def change(anything, buyer: Buyer, cache: dict[str, Order]):
            order = get_object_or_404(Order, pk=1)  # tables: reads store_order
            order.save()  # tables: writes store_order
            order.owner.save()  # tables: reads people, writes people
            order.tags.add(1)  # tables: writes store_order_tags
            buyer.things.count()  # tables: reads store_order
            RushOrder.objects.filter(owner__name="a")  # tables: reads store_order, reads people
            Order.objects.filter(owner__in=[1])  # tables: reads store_order
            OrderForm().save()  # tables: writes store_order
            OrderForm().save(commit=False)
            anything.save()  # tables: gap
            cache.get("a"), cache.update({}), anything.update({})
        """,
        "people store_tag store_order store_order_tags",
    )
    assert ("shop.models.orders.RushOrder", "store_order") in edges(graph, "MAPS_TO")


def test_sqlalchemy_and_its_wrappers():
    check_tables(
        """
        --- models.py
        import sqlalchemy as sa
        from flask_sqlalchemy import SQLAlchemy
        from sqlalchemy.orm import DeclarativeBase, declarative_base
        from sqlmodel import SQLModel
        Base, db = declarative_base(), SQLAlchemy()
        audit = sa.Table("audit", Base.metadata)
        class Order(Base):
            __tablename__ = "orders"
        class RushOrder(Order): ...
        class APIKey(db.Model): ...
        class Named(DeclarativeBase):
            @declared_attr
            def __tablename__(cls): return f"{to_snake(cls.__name__)}s"
        class LineItem(Named): ...
        class HeroBase(SQLModel): ...
        class SuperHero(HeroBase, table=True): ...
        --- work.py
        from sqlalchemy import delete, func, select
        from sqlalchemy.orm import Session
        from models import APIKey, Order, RushOrder, SuperHero, audit, db
        def work(s: Session, seen: set, anything):
            s.add_all([RushOrder(), SuperHero()])  # tables: writes orders, writes superhero
            s.execute(delete(Order).where(1))  # tables: writes orders
            s.query(Order).filter().delete()  # tables: writes orders
            s.scalar(select(func.count(Order.id)))  # tables: reads orders
            s.execute(audit.insert())  # tables: writes audit
            key = APIKey.query.first()  # tables: reads api_key
            key.used = True  # tables: writes api_key
            db.session.commit()
            s.add(anything)  # tables: gap
            seen.add(Order())
        """,
        "audit orders api_key line_items superhero",
    )


def test_django_relations_are_loaded_lazily_and_are_a_gap_on_an_unknown_row():
    check_tables(
        """
        --- shop/models.py
        from django.db import models
        class Order(models.Model):
            note = models.TextField()
        class Line(models.Model):
            order = models.ForeignKey(Order)
            def note(self):
                return self.order.note  # tables: reads shop_order
        class Receipt(models.Model):
            order = models.OneToOneField(Order)
        def known(order: Order, line: Line):
            order.receipt  # tables: reads shop_receipt
            order.line_set.create()  # tables: writes shop_line
            line.order = order
            return order.note, line.order_id
        def unknown(thing, rows):
            thing.line_set.filter(id=1).count()  # tables: gap
            rows.filter(id=1).update(note="")  # tables: gap
            thing.options.update(note="")
        """,
        "shop_order shop_line shop_receipt",
    )


def test_a_table_that_two_services_declare_is_a_gap():
    service = """
        --- NAME/requirements.txt
        --- NAME/models.py
        from django.db import models
        class User(models.Model):
            class Meta:
                db_table = "users"
    """
    graph = build(service.replace("NAME", "billing") + service.replace("NAME", "orders"))
    [gap] = [each for each in graph.gaps if "Table" in each.hides]
    assert (gap.path, gap.names) == ("orders/models.py", ("users",))
    assert "billing and orders" in gap.reason


def test_to_link_rows_writes_the_table_of_the_model_in_between():
    check_tables(
        """
        --- club/models.py
        from django.db import models
        class Person(models.Model): ...
        class Team(models.Model):
            members = models.ManyToManyField(Person, through="Membership")
            fans = models.ManyToManyField(Person, through="elsewhere.Fan")
        class Membership(models.Model): ...
        def join(team: Team, person):
            team.members.add(person)  # tables: writes club_membership
            team.members.count()  # tables: reads club_person, reads club_membership
            team.fans.add(person)  # tables: gap
        """,
        "club_person club_team club_membership",
    )
