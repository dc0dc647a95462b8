from tests.resolve.helpers import build, check_calls, edges


def short(found):
    return {(source.rpartition(".")[2], target.rpartition(".")[2]) for source, target in found}


def test_fastapi_runs_dependencies_and_checks_models():
    graph = build("""
        --- deps.py
        from typing import Annotated
        from fastapi import Depends
        def session(): ...
        def user(db=Depends(session)): ...
        def audit(): ...
        def staff(): ...
        class Paging:
            def __init__(self, page: int): ...
        User = Annotated[str, Depends(user)]
        --- api.py
        from fastapi import APIRouter, Depends, FastAPI
        from pydantic import BaseModel
        import deps
        class Tag(BaseModel):
            label: str
        class Base(BaseModel):
            tags: list[Tag]
        class Note(Base): ...
        app, router = FastAPI(), APIRouter(dependencies=[Depends(deps.staff)])
        @router.get("/a", response_model=list[Note])
        def listed(who: deps.User, paging: deps.Paging = Depends()): ...
        @app.get("/b", dependencies=[Depends(deps.session)])
        def plain(): ...
        app.include_router(router, dependencies=[Depends(deps.audit)])
    """)
    assert short(each for each in edges(graph, "CALLS") if each[1].startswith("deps.")) == {
        *(("listed", each) for each in ("user", "__init__", "staff", "audit")),
        ("user", "session"),
        ("plain", "session"),
    }
    assert {each for each in short(edges(graph, "REFERENCES")) if each[1] == "label"} == {("listed", "label")}


def test_django_managers_signals_and_settings():
    graph = check_calls("""
        --- manage.py
        import os
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings")
        --- site/settings.py
        DAYS = 21
        --- loans/settings.py
        DAYS = 1
        --- loans/models.py
        from django.db import models
        class Loans(models.QuerySet):
            def late(self): return self.filter(late=True)
        class Member(models.Model):
            def warn(self): ...
        class Loan(models.Model):
            member = models.ForeignKey("Member")
            objects = Loans.as_manager()
        --- loans/jobs.py
        from django.conf import settings
        from django.db.models.signals import post_save
        from django.dispatch import Signal, receiver
        from loans.models import Loan, Member
        chased = Signal()
        def chase():
            loans = Loan.objects.all()
            late = loans.late()             # calls: loans.models.Loans.late
            for loan in late:
                loan.member.warn()          # calls: loans.models.Member.warn
            chased.send(settings.DAYS)
        def lend(): Loan.objects.create()
        def join(): Member().save()
        @receiver(post_save, sender=Loan)
        def on_loan(): ...
        def on_chase(): ...
        chased.connect(on_chase)
    """)
    assert short(edges(graph, "PUBLISHES")) == {("chase", "chased"), ("lend", "post_save of Loan")}
    assert short(edges(graph, "CONSUMES")) == {("on_chase", "chased"), ("on_loan", "post_save of Loan")}
    assert [target for _, target in edges(graph, "REFERENCES") if "DAYS" in target] == ["site.settings.DAYS"]


def test_a_spring_listener_hears_its_class_of_event_and_those_below_it():
    graph = build("""
        --- a/All.java
        package a;
        import org.springframework.context.ApplicationEventPublisher;
        import org.springframework.context.event.EventListener;
        class Change {}
        class Joined extends Change {}
        class Left {}
        class Club {
            ApplicationEventPublisher events;
            void enrol() { events.publishEvent(new Joined()); }
            @EventListener void log(Change event) {}
            @EventListener(Left.class) void wave() {}
        }
    """)
    assert short(edges(graph, "PUBLISHES")) == {("enrol", "Joined"), ("enrol", "Change")}
    assert short(edges(graph, "CONSUMES")) == {("log", "Change"), ("wave", "Left")}


def test_nest_events_buses_and_providers():
    graph = build("""
        --- a.ts
        import { Module } from "@nestjs/common";
        import { CommandBus, CommandHandler } from "@nestjs/cqrs";
        import { EventEmitter2, OnEvent } from "@nestjs/event-emitter";
        class Ship {}
        @CommandHandler(Ship) class Shipper { execute(command) {} }
        class Mailer { send() {} }
        class Smtp { send() {} }
        class Orders {
            constructor(private events: EventEmitter2, private bus: CommandBus) {}
            place() { this.events.emit("order:placed"); this.bus.execute(new Ship()); }
            @OnEvent("order:placed") thank() {}
        }
        @Module({ providers: [{ provide: Mailer, useClass: Smtp }] }) class App {}
    """)
    assert short(edges(graph, "PUBLISHES")) == {("place", "order:placed"), ("place", "Ship")}
    assert short(edges(graph, "CONSUMES")) == {("thank", "order:placed"), ("execute", "Ship")}
    assert edges(graph, "OVERRIDES") == {("a.Smtp.send", "a.Mailer.send")}


def test_laravel_container_jobs_and_events():
    graph = check_calls("""
        --- app/Listeners/Thank.php
        <?php
        class Thank { function handle(Paid $event) {} }
        --- app/All.php
        <?php
        class Paid {}
        class Close { function run() {} }
        class Mail { function handle() {} }
        function pay($other) {
            $close = app(Close::class);     // calls: Close
            $close->run();                  // calls: Close.run
            $other->run();                  // calls: unknown
            Mail::dispatch();               // calls: Mail.handle
            event(new Paid());
        }
    """)
    assert edges(graph, "PUBLISHES", "CONSUMES") == {("pay", "Paid"), ("Thank.handle", "Paid")}


def test_a_method_from_a_library_is_called_under_the_name_of_the_class_that_inherits_it():
    graph = build("""
        --- a/All.java
        package a;
        import org.springframework.data.repository.CrudRepository;
        interface Cats extends CrudRepository<String, Long> {}
        interface Dogs extends CrudRepository<String, Long> {}
        class Shelter { void take(Cats cats) { cats.save(""); } void walk(Dogs dogs) { dogs.save(""); } }
        --- models.py
        from django.db import models
        class Check(models.Model): ...
        def pause(): Check.objects.get().save()
    """)
    assert {each for each in edges(graph, "CALLS") if "Cats" in each[1] or "Check" in each[1]} == {
        ("a.Shelter.take", "external:a.Cats.save"),
        ("models.pause", "external:models.Check.save"),
    }


def test_a_laravel_facade_calls_what_its_accessor_names_or_is_a_gap():
    graph = build(r"""
        --- app/All.php
        <?php
        use Facades\App\Gateway as RealTime;
        class Gateway { function charge() {} }
        class Pay extends Facade { static function getFacadeAccessor() { return Gateway::class; } }
        class Ship extends Facade { static function getFacadeAccessor() { return 'ship'; } }
        function buy() { Pay::charge(); Ship::send(); RealTime::refund(); }
    """)
    assert ("buy", "Gateway.charge") in edges(graph, "CALLS")
    assert {gap.names for gap in graph.gaps if "facade" in gap.reason} == {("send",), ("refund",)}


def test_a_foreign_key_leads_to_its_models_members_or_to_a_gap():
    graph = build("""
        --- shop/models.py
        from django.db import models
        class Buyer(models.Model):
            def greet(self): ...
            @property
            def credit(self): ...
        class Order(models.Model):
            buyer = models.ForeignKey(Buyer)
            seller = models.ForeignKey("people.Seller")
            def limit(self):
                return self.buyer.credit, self.seller.rating
        def latest() -> Order: ...
        --- shop/__init__.py
        from shop.models import latest
        --- thanks.py
        from shop import latest
        def thank():
            buyer = latest().buyer
            buyer.greet()
            latest().seller.pay()
    """)
    assert ("shop.models.Order.limit", "shop.models.Buyer.credit") in edges(graph, "REFERENCES")
    assert ("thanks.thank", "shop.models.Buyer.greet") in edges(graph, "CALLS")
    assert {gap.names for gap in graph.gaps if "which model" in gap.reason} == {("rating",), ("pay",)}


def test_a_router_of_files_uses_the_default_export_of_each_screen():
    graph = build("""
        --- app/(tabs)/feed.tsx
        export default function Feed() {}
        export function spare() {}
        --- app/profile.tsx
        const Profile = () => null
        export default Profile
        --- components/Card.tsx
        export default function Card() {}
    """)
    assert {each.properties["name"] for each in graph.nodes if each.properties.get("is_hook")} == {"Feed", "Profile"}
