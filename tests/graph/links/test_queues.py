import pytest

from tests.graph.links.helpers import doubts, joined, links

PAIRS = {
    "kafkajs to Spring": (
        """
        --- a.ts
        import { Kafka } from "kafkajs";
        const producer = new Kafka({}).producer();
        enum Topics { Made = "bread.made" }
        export const emit = (topic: string) => producer.send({ topic, messages: [] });
        function send() { emit(Topics.Made); }
        function other() { emit("bread.sold"); }
        """,
        """
        --- application.properties
        app.topic=bread.made
        --- B.java
        import org.springframework.kafka.annotation.KafkaListener;
        class B { @KafkaListener(topics = "${app.topic}") void take(String m) {} }
        """,
    ),
    "kafka-go to Confluent": (
        """
        --- a.go
        package a
        import "github.com/segmentio/kafka-go"
        func send() { w := &kafka.Writer{Topic: "bread.made"}; w.WriteMessages(nil, kafka.Message{}) }
        """,
        """
        --- b.py
        from confluent_kafka import Consumer
        def take(): Consumer({}).subscribe(["bread.made"])
        """,
    ),
    "pika to a wildcard binding in amqplib": (
        """
        --- a.py
        def send(channel): channel.basic_publish(exchange="shop", routing_key="bread.made", body="")
        def other(channel): channel.basic_publish(exchange="audit", routing_key="bread.made", body="")
        """,
        """
        --- b.js
        const amqp = require("amqplib");
        function take(message) {}
        async function start() {
          const channel = await (await amqp.connect()).createChannel();
          const { queue } = await channel.assertQueue("");
          channel.bindQueue(queue, "shop", "bread.*");
          channel.consume(queue, take);
        }
        """,
    ),
    "RabbitTemplate to a bound listener": (
        """
        --- A.java
        import org.springframework.amqp.rabbit.core.RabbitTemplate;
        class A { RabbitTemplate rabbit; void send() { rabbit.convertAndSend("shop", "bread.made", this); } }
        """,
        """
        --- B.java
        import org.springframework.amqp.core.*;
        import org.springframework.amqp.rabbit.annotation.RabbitListener;
        class B {
          Queue ovens() { return new Queue("ovens"); }
          TopicExchange shop() { return new TopicExchange("shop"); }
          Binding bind(Queue ovens, TopicExchange shop) { return BindingBuilder.bind(ovens).to(shop).with("#.made"); }
          @RabbitListener(queues = "ovens") void take(String m) {}
        }
        """,
    ),
    "NATS": (
        """
        --- a.py
        import nats
        async def send():
            nc = await nats.connect()
            await nc.publish("bread.made", b"")
        async def other(nc): await nc.publish("bread", b"")
        """,
        """
        --- b.go
        package b
        import "github.com/nats-io/nats.go"
        func take(m *nats.Msg) {}
        func start(nc *nats.Conn) { nc.Subscribe("bread.>", take) }
        """,
    ),
    "Redis": (
        """
        --- a.js
        const Redis = require("ioredis");
        const client = new Redis();
        function send() { client.publish("bread.made", ""); }
        function other(emitter) { emitter.publish("bread.made"); }
        """,
        """
        --- b.py
        import redis
        def take(): redis.Redis().pubsub().psubscribe("bread.*")
        """,
    ),
    "SQS": (
        """
        --- .env.example
        QUEUE_URL=https://sqs.eu-west-1.amazonaws.com/123456789012/bread.made
        --- a.py
        import boto3, os
        def send(): boto3.client("sqs").send_message(QueueUrl=os.environ["QUEUE_URL"], MessageBody="")
        """,
        """
        --- B.java
        import io.awspring.cloud.sqs.annotation.SqsListener;
        class B { @SqsListener("bread.made") void take(String m) {} }
        """,
    ),
    "Celery, by a task's default name": (
        """
        --- a.py
        from celery import Celery
        def send(): Celery().send_task("bread.take")
        """,
        """
        --- bread.py
        from celery import shared_task
        @shared_task
        def take(): ...
        """,
    ),
    "Nest": (
        """
        --- a.ts
        import { ClientProxy } from "@nestjs/microservices";
        class A { constructor(private client: ClientProxy) {} send() { this.client.send({ cmd: "bake" }, {}); } }
        """,
        """
        --- b.ts
        import { MessagePattern } from "@nestjs/microservices";
        class B { @MessagePattern({ cmd: "bake" }) take() {} }
        """,
    ),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_a_message_reaches_its_consumer_and_no_other_does(pair):
    system = joined(sender=PAIRS[pair][0], receiver=PAIRS[pair][1])
    assert {(a.rpartition(".")[2], b.rpartition(".")[2]) for a, _, b in links(system)} == {("send", "take")}
    assert not doubts(system)


def test_an_event_is_routed_by_the_name_of_its_class():
    sender = """
        --- A.cs
        record Baked(int Id);
        record Sold(int Id);
        class A(IPublishEndpoint bus) {
          void Send() { bus.Publish(new Baked(1)); }
          void Other() { bus.Publish(new Sold(1)); }
        }
    """
    receiver = """
        --- B.cs
        record Baked(int Id);
        class B : IConsumer<Baked> { public Task Consume(ConsumeContext<Baked> context) => null; }
    """
    assert links(joined(sender=sender, receiver=receiver)) == {("A.Send", "Baked", "B.Consume")}


def test_a_shared_class_publishes_for_whoever_gives_it_a_topic():
    sender = """
        --- a.py
        from kafka import KafkaProducer
        class Outlet:
            def __init__(self, topic): self.topic = topic
            def put(self): KafkaProducer().send(self.topic)
        def send(): Outlet("bread.made").put()
        def other(): Outlet("bread.sold").put()
    """
    assert links(joined(sender=sender, receiver=PAIRS["kafka-go to Confluent"][1])) == {("send", "bread.made", "take")}


def test_a_value_that_is_made_from_itself_is_not_followed_for_ever():
    looping = """
        --- a.py
        import grpc, pika
        class A:
            def go(self, channel):
                self.queue = self.queue.name
                self.stub = self.stub.with_options()
                self.stub.Call(channel.basic_consume(self.queue))
    """
    assert doubts(joined(looping=looping)) == {("runtime_value", "A.go")}


def test_brokers_share_no_topics():
    assert not links(joined(sender=PAIRS["Redis"][0], receiver=PAIRS["kafka-go to Confluent"][1]))


def test_a_topic_that_only_a_run_would_tell_is_a_gap():
    sender = "--- a.py\nfrom kafka import KafkaProducer\ndef send(order): KafkaProducer().send(order.kind)\n"
    system = joined(sender=sender, receiver=PAIRS["kafka-go to Confluent"][1])
    assert (links(system), doubts(system)) == (set(), {("runtime_value", "send")})


def test_an_integration_event_goes_by_its_class_in_other_languages_too():
    sender = """
        --- A.java
        class IntegrationEvent {}
        class Baked extends IntegrationEvent {}
        class A { void send(Outbox outbox) { outbox.add(new Baked()); } }
    """
    receiver = "--- b.ts\nclass B implements IntegrationEventHandler<Baked> { handle(event: Baked) {} }\n"
    assert links(joined(sender=sender, receiver=receiver)) == {("A.send", "Baked", "B.handle")}
