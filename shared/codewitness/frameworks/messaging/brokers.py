"""The clients of message brokers, as tables. `queues` reads them.

A place among a call's arguments is written as alternatives: `0` is the first argument, `topic` a keyword, `0.topic` a
field of the first, `*` every argument, and `made.Topic` a field of what the receiver was made with. A keyword may also
be an earlier call of a builder, `receiver` is what the method is called on, and `after:STREAMS` what follows that word.
A call with nothing at any of the places is a gap.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

PUBLISHES: Literal["publishes"] = "publishes"
CONSUMES: Literal["consumes"] = "consumes"
BINDS: Literal["binds"] = "binds"
PRESETS: Literal["presets"] = "presets"
"""Gives the topic for the service's calls that name none."""


class Operation(NamedTuple):
    names: str
    """Of the methods, constructors or annotations."""
    role: Literal["publishes", "consumes", "binds", "presets"]
    topic: str
    """For AMQP, the routing key of a message or binding, or the queue of a consumer."""
    handler: str = ""
    """With none, the consumer is the function that holds the call."""
    exchange: str = ""
    queue: str = ""
    arguments: int = 0
    """How many it must have, where overloads differ."""
    first: str = ""
    """A pattern that the type of its first argument must fit."""


class Client(NamedTuple):
    broker: str
    languages: str
    library: str
    """A pattern for the names that come from it."""
    calls: tuple[Operation, ...] = ()
    annotations: tuple[Operation, ...] = ()
    receivers: str = ""
    """A pattern for the names that show a value of no known type to be this client, even with no import."""


_JS, _JVM = "javascript typescript", "java kotlin"

CLIENTS = (
    Client(
        "kafka",
        "python",
        r"(aio|confluent_)?kafka\b",
        (
            Operation("send send_and_wait produce", PUBLISHES, "0 topic"),
            Operation("KafkaConsumer AIOKafkaConsumer", CONSUMES, "*"),
            Operation("subscribe", CONSUMES, "0 topics"),
        ),
        receivers="producer|kafka",
    ),
    Client(
        "kafka",
        _JS,
        r"kafkajs|kafka-javascript",
        (Operation("send sendBatch", PUBLISHES, "0.topic"), Operation("subscribe", CONSUMES, "0.topic 0.topics")),
        receivers="producer|kafka",
    ),
    Client(
        "kafka",
        _JVM,
        r"org\.apache\.kafka|org\.springframework\.kafka|Kafka(Template|Consumer)",
        (
            Operation("ProducerRecord send to", PUBLISHES, "0"),
            Operation("sendDefault", PUBLISHES, ""),
            Operation("setDefaultTopic", PRESETS, "0"),
            Operation("subscribe stream table", CONSUMES, "0"),
        ),
        (Operation("KafkaListener", CONSUMES, "topics"), Operation("SendTo", PUBLISHES, "0 value")),
    ),
    Client(
        "kafka",
        "go",
        r"kafka-go|sarama|confluent-kafka-go|franz-go",
        (
            Operation("WriteMessages", PUBLISHES, "1.Topic made.Topic"),
            Operation("Writer WriterConfig", PRESETS, "Topic"),
            Operation("ProducerMessage TopicPartition Record", PUBLISHES, "Topic"),
            Operation("ReaderConfig", CONSUMES, "Topic GroupTopics"),
            Operation("ConsumePartition Subscribe SubscribeTopics", CONSUMES, "0"),
            Operation("ConsumeTopics", CONSUMES, "*"),
            Operation("Consume", CONSUMES, "1"),
        ),
    ),
    Client(
        "kafka",
        "csharp",
        r"Confluent\.Kafka|\bI(Producer|Consumer)\b|(Producer|Consumer)Builder",
        (Operation("Produce ProduceAsync", PUBLISHES, "0"), Operation("Subscribe", CONSUMES, "0")),
    ),
    Client(
        "amqp",
        "python",
        r"\bpika\b",
        (
            Operation("basic_publish", PUBLISHES, "1 routing_key", exchange="0 exchange"),
            Operation("basic_consume basic_get", CONSUMES, "queue 0", "on_message_callback 1"),
            Operation("queue_bind", BINDS, "2 routing_key", exchange="1 exchange", queue="0 queue"),
        ),
    ),
    Client(
        "amqp",
        "python",
        r"aio[_-]pika",
        (
            Operation("publish", PUBLISHES, "1 routing_key", exchange="receiver"),
            Operation("consume iterator", CONSUMES, "receiver", "0 callback"),
            Operation("bind", BINDS, "1 routing_key", exchange="0 exchange", queue="receiver"),
        ),
    ),
    Client(
        "amqp",
        _JS,
        r"amqplib|amqp-connection-manager",
        (
            Operation("sendToQueue", PUBLISHES, "0"),
            Operation("publish", PUBLISHES, "1", exchange="0"),
            Operation("consume", CONSUMES, "0", "1"),
            Operation("bindQueue", BINDS, "2", exchange="1", queue="0"),
        ),
    ),
    Client(
        "amqp",
        "go",
        r"streadway/amqp|amqp091",
        (
            Operation("Publish", PUBLISHES, "1", exchange="0"),
            Operation("PublishWithContext", PUBLISHES, "2", exchange="1"),
            Operation("Consume", CONSUMES, "0"),
            Operation("ConsumeWithContext", CONSUMES, "1"),
            Operation("QueueBind", BINDS, "1", exchange="2", queue="0"),
        ),
    ),
    Client(
        "amqp",
        _JVM,
        r"com\.rabbitmq|org\.springframework\.amqp|(Rabbit|Amqp)Template",
        (
            Operation("convertAndSend convertSendAndReceive send", PUBLISHES, "0", arguments=2),
            Operation("convertAndSend convertSendAndReceive send basicPublish", PUBLISHES, "1", exchange="0"),
            Operation("basicConsume", CONSUMES, "0"),
            Operation("queueBind", BINDS, "2", exchange="1", queue="0"),
            Operation("with", BINDS, "0", exchange="to", queue="bind"),
            Operation("to", BINDS, "", exchange="0", queue="bind", first="Fanout"),
        ),
        (
            Operation("RabbitListener", CONSUMES, "bindings.key", exchange="bindings.exchange"),
            Operation("RabbitListener", CONSUMES, "queues queuesToDeclare"),
        ),
    ),
    Client(
        "amqp",
        "csharp",
        r"RabbitMQ\.Client|\bI(Model|Channel)\b",
        (
            Operation("BasicPublish BasicPublishAsync", PUBLISHES, "routingKey 1", exchange="exchange 0"),
            Operation("BasicConsume BasicConsumeAsync", CONSUMES, "queue 0"),
            Operation("QueueBind QueueBindAsync", BINDS, "routingKey 2", exchange="exchange 1", queue="queue 0"),
        ),
    ),
    Client(
        "nats",
        "go",
        r"nats\.go/jetstream",
        (
            Operation("Publish", PUBLISHES, "1"),
            Operation("ConsumerConfig", CONSUMES, "FilterSubject FilterSubjects"),
        ),
    ),
    Client(
        "nats",
        f"python go csharp {_JS} {_JVM}",
        r"\bnats\b|NATS\.",
        (
            Operation("publish request Publish Request PublishAsync", PUBLISHES, "subject 0"),
            Operation("subscribe pull_subscribe Subscribe SubscribeSync", CONSUMES, "subject 0", "cb 1.callback 1"),
            Operation("QueueSubscribe PullSubscribe SubscribeAsync", CONSUMES, "0", "2"),
            Operation("ChanSubscribe ChanQueueSubscribe QueueSubscribeSync", CONSUMES, "0"),
            Operation("PublishMsg RequestMsg", PUBLISHES, "0.Subject"),
            Operation("RequestWithContext", PUBLISHES, "1"),
        ),
        receivers="nats",
    ),
    Client(
        "redis",
        f"python {_JS} {_JVM}",
        r"redis\b|Redis\w*Template",
        (
            Operation("publish convertAndSend xadd xAdd", PUBLISHES, "channel name 0"),
            Operation("subscribe psubscribe pSubscribe", CONSUMES, "*", "1"),
            Operation("ChannelTopic PatternTopic", CONSUMES, "0"),
            Operation("xread xRead", CONSUMES, "streams after:STREAMS 0.key 0"),
            Operation("xreadgroup xReadGroup", CONSUMES, "streams after:STREAMS 2.key 2"),
            Operation("lpush rpush lPush rPush", PUBLISHES, "0"),
            Operation("blpop brpop blPop brPop lpop rpop lPop rPop brpoplpush blmove", CONSUMES, "0"),
        ),
        receivers="redis",
    ),
    Client(
        "redis",
        "go",
        r"go-redis",
        (
            Operation("Publish LPush RPush", PUBLISHES, "1"),
            Operation("Subscribe PSubscribe LPop RPop BRPopLPush BLMove", CONSUMES, "1"),
            Operation("BLPop BRPop", CONSUMES, "2"),
            Operation("XAdd", PUBLISHES, "1.Stream"),
            Operation("XRead XReadGroup", CONSUMES, "1.Streams"),
        ),
    ),
    Client(
        "redis",
        "csharp",
        r"StackExchange\.Redis|ConnectionMultiplexer|\bI(Database|Subscriber)\b",
        (
            Operation("Publish PublishAsync StreamAdd StreamAddAsync", PUBLISHES, "0"),
            Operation("ListLeftPush ListLeftPushAsync ListRightPush ListRightPushAsync", PUBLISHES, "0"),
            Operation("Subscribe SubscribeAsync", CONSUMES, "0", "1"),
            Operation("ListLeftPop ListLeftPopAsync ListRightPop ListRightPopAsync", CONSUMES, "0"),
            Operation("StreamRead StreamReadAsync StreamReadGroup StreamReadGroupAsync", CONSUMES, "0"),
        ),
    ),
    Client(
        "mqtt",
        f"python {_JS}",
        r"mqtt\b",
        (Operation("publish", PUBLISHES, "0 topic"), Operation("subscribe", CONSUMES, "0 topic")),
    ),
    Client(
        "sqs",
        f"python go {_JS}",
        r"boto3|botocore|aws-sdk|sqs",
        (
            Operation("send_message send_message_batch send_messages", PUBLISHES, "QueueUrl made.QueueName"),
            Operation("receive_message receive_messages", CONSUMES, "QueueUrl made.QueueName"),
            Operation("SendMessageCommand sendMessage SendMessageInput", PUBLISHES, "0.QueueUrl QueueUrl"),
            Operation("ReceiveMessageCommand receiveMessage ReceiveMessageInput", CONSUMES, "0.QueueUrl QueueUrl"),
        ),
    ),
    # Only the infrastructure says which queues get what goes to SNS, EventBridge or Kinesis.
    Client("aws", "python", "boto3", (Operation("publish publish_batch put_events put_record", PUBLISHES, ""),)),
    Client(
        "sqs",
        _JVM,
        r"awspring|SqsTemplate",
        (Operation("send", PUBLISHES, "0", arguments=2),),
        (Operation("SqsListener", CONSUMES, "0 value queueNames"),),
    ),
    Client(
        "jms",
        _JVM,
        r"springframework\.jms|JmsTemplate",
        (Operation("convertAndSend send", PUBLISHES, "0", arguments=2),),
        (Operation("JmsListener", CONSUMES, "destination"),),
    ),
    Client(
        "celery",
        "python",
        r"celery\b",
        (Operation("send_task signature", PUBLISHES, "0 name"),),
        (Operation("task shared_task", CONSUMES, "name"),),
    ),
    Client(
        "nest",
        _JS,
        r"@nestjs/microservices",
        (Operation("emit send", PUBLISHES, "0"),),
        (Operation("EventPattern MessagePattern", CONSUMES, "0"),),
    ),
)
