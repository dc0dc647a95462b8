"""A message in an unusual form is linked or is a gap. It never passes in silence."""

import pytest

from tests.graph.links.helpers import doubts, joined, links

CONSUMERS = """
    --- b.py
    import kafka, nats, pika
    def take(channel):
        kafka.KafkaConsumer("orders")
        nats.NATS().subscribe("orders.*")
        channel.queue_bind(queue="billing", exchange="shop", routing_key="new")
        channel.basic_consume(queue="billing")
"""
PUBLISHERS = """
    --- a.py
    import boto3, kafka, pika, redis
    def send(channel):
        kafka.KafkaProducer().send("orders")
        redis.Redis().xadd("log", {})
        channel.basic_publish(exchange="shop", routing_key="")
        boto3.client("sqs").send_message(QueueUrl="https://sqs.eu-west-1.amazonaws.com/1/orders")
"""
SENDERS = {
    "a producer of no known type": """
        --- a.py
        class P:
            def __init__(self, producer): self.producer = producer
            def go(self): self.producer.send("orders", b"")
    """,
    "a writer that has the topic": """
        --- a.go
        package a
        import "github.com/segmentio/kafka-go"
        type P struct { w *kafka.Writer }
        func New() *P { return &P{w: &kafka.Writer{Topic: "orders"}} }
        func (p *P) Go() { p.w.WriteMessages(nil, kafka.Message{Value: nil}) }
    """,
    "Nest over Kafka": """
        --- a.ts
        import { ClientKafka } from "@nestjs/microservices";
        export class A { constructor(private c: ClientKafka) {} go() { this.c.emit("orders", {}); } }
    """,
    "JetStream": """
        --- a.go
        package a
        import "github.com/nats-io/nats.go/jetstream"
        func Go(js jetstream.JetStream) { js.Publish(ctx, "orders.new", nil) }
    """,
    "a NATS message": """
        --- a.go
        package a
        import "github.com/nats-io/nats.go"
        func Go(nc *nats.Conn) { nc.PublishMsg(&nats.Msg{Subject: "orders.new"}) }
    """,
    "SendTo": """
        --- A.java
        import org.springframework.kafka.annotation.KafkaListener;
        class A { @KafkaListener(topics = "in") @SendTo("orders") String send() { return ""; } }
    """,
}
RECEIVERS = {
    "Nest over Kafka": """
        --- b.ts
        import { EventPattern } from "@nestjs/microservices";
        export class B { @EventPattern("orders") take() {} }
    """,
    "go-redis streams": """
        --- b.go
        package b
        import "github.com/redis/go-redis/v9"
        func Take(r *redis.Client) { r.XReadGroup(nil, &redis.XReadGroupArgs{Streams: []string{"log", ">"}}) }
    """,
    "node-redis streams": """
        --- b.js
        import { createClient } from "redis";
        const c = createClient();
        function take() { c.xReadGroup("g", "c", {key: "log", id: ">"}); }
    """,
    "ioredis streams": """
        --- b.js
        import Redis from "ioredis";
        const c = new Redis();
        function take() { c.xread("BLOCK", 0, "STREAMS", "log", "$"); }
    """,
    "a queue's URL by its name": """
        --- b.py
        import boto3
        def take():
            s = boto3.client("sqs")
            u = s.get_queue_url(QueueName="orders")["QueueUrl"]
            s.receive_message(QueueUrl=u)
    """,
    "a fanout exchange in Spring": """
        --- B.java
        import org.springframework.amqp.core.*;
        class B {
          Queue queue() { return new Queue("billing"); }
          FanoutExchange exchange() { return new FanoutExchange("shop"); }
          Binding binding() { return BindingBuilder.bind(queue()).to(exchange()); }
          @RabbitListener(queues = "billing") void take() {}
        }
    """,
}
NOT_FOLLOWED = {
    "a regular expression": """
        --- b.py
        from kafka import KafkaConsumer
        def take(): KafkaConsumer().subscribe(pattern="orders.*")
    """,
    "one in an annotation": """
        --- B.java
        import org.springframework.kafka.annotation.KafkaListener;
        class B { @KafkaListener(topicPattern = "ord.*") void take() {} }
    """,
    "a record from elsewhere": """
        --- a.js
        const { Kafka } = require("kafkajs");
        const producer = new Kafka({}).producer();
        function go(record) { producer.send(record); }
    """,
    "a default topic": """
        --- A.java
        import org.springframework.kafka.core.KafkaTemplate;
        class A { KafkaTemplate<String,String> t; void go() { t.sendDefault("x"); } }
    """,
    "SNS": """
        --- a.py
        import boto3
        def go(): boto3.client("sns").publish(TopicArn="arn:x", Message="")
    """,
    "an event of no known class": """
        --- A.cs
        using MassTransit;
        class A(IPublishEndpoint p) { async Task Go(Order o) { foreach (var e in o.Events) await p.Publish(e); } }
    """,
    "a binding that is not in the code": """
        --- b.py
        import pika
        def take(ch): ch.basic_consume(queue="billing", on_message_callback=print)
    """,
}


@pytest.mark.parametrize("sender", SENDERS)
def test_a_publisher_is_linked(sender):
    system = joined(sender=SENDERS[sender], receiver=CONSUMERS)
    assert (len(system.links), doubts(system)) == (1, set())


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_a_consumer_is_linked(receiver):
    system = joined(sender=PUBLISHERS, receiver=RECEIVERS[receiver])
    assert (len(system.links), doubts(system)) == (1, set())


@pytest.mark.parametrize("code", NOT_FOLLOWED)
def test_what_is_not_followed_is_a_gap(code):
    system = joined(publishers=PUBLISHERS, other=NOT_FOLLOWED[code])
    assert (links(system), [each.project for each in system.doubts]) == (set(), ["other"])


def test_all_of_a_pattern_of_nest_must_agree():
    sender = """
        --- a.ts
        import { ClientProxy } from "@nestjs/microservices";
        function send(client: ClientProxy) { client.send({ role: "user", cmd: "get" }, {}); }
    """
    receiver = """
        --- b.ts
        import { MessagePattern } from "@nestjs/microservices";
        class B {
          @MessagePattern({ cmd: "get", role: "user" }) user() {}
          @MessagePattern({ cmd: "get", role: "order" }) order() {}
        }
    """
    assert links(joined(sender=sender, receiver=receiver)) == {("send", "get.user", "B.user")}


def test_each_service_sets_up_a_shared_class_in_its_own_way():
    system = joined(
        shop="""
        --- bus/setup.cfg
        --- bus/bus.py
        import pika
        class Outlet:
            def __init__(self, exchange, routing_key):
                self.exchange = exchange
                self.routing_key = routing_key
            def put(self, channel): channel.basic_publish(self.exchange, self.routing_key)
        --- oven/setup.cfg
        --- oven/oven.py
        from bus import Outlet
        def bake(): Outlet("kitchen", "baked")
        --- till/setup.cfg
        --- till/till.py
        from bus import Outlet
        def sell(): Outlet("front", "sold")
        """
    )
    assert {each.topic.node_key for each in system.parties} == {"amqp:kitchen:baked", "amqp:front:sold"}
