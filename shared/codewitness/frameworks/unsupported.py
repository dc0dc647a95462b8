"""Frameworks that a project uses and no reader knows. Each is a gap, so that no list of routes passes for whole."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codewitness.frameworks import manifests
from codewitness.graph.facts import Op
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File


class Hidden(NamedTuple):
    noun: str
    facts: tuple[str, ...]


ROUTES = Hidden("routes", ("Route", "HANDLES", "REQUESTS"))
SOCKETS = Hidden("WebSocket routes", ROUTES.facts)
TABLES = Hidden("tables", ("Table", "MAPS_TO", "RELATES_TO", "READS", "WRITES"))
REQUESTS = Hidden("requests", ("REQUESTS",))
MESSAGES = Hidden("messages", ("Topic", "PUBLISHES", "CONSUMES"))

_UNSUPPORTED: dict[Hidden, dict[str, str]] = {
    ROUTES: {
        "pypi": """
            aiohttp.web blacksheep bottle cherrypy connexion django-tastypie=tastypie falcon flask-appbuilder
            flask-classful flask-smorest litestar pyramid robyn sanic tornado.web twisted.web.resource
            web.py=web chalice odoo.http starlette.routing.Route azure.functions flask-openapi3 flask_admin.expose
            http.server.BaseHTTPRequestHandler rest_framework_extensions.routers wagtail.contrib.routable_page
            fastapi-versioning
        """,
        "npm": """
            @connectrpc/connect-node @connectrpc/connect-fastify
            @adonisjs/core @feathersjs/feathers @hapi/hapi hapi @loopback/rest @trpc/server @tsed/common @strapi/strapi
            @remix-run/node @react-router/dev @tanstack/react-start @solidjs/start astro egg elysia h3 nitropack
            inversify-express-utils itty-router polka restify routing-controllers sails tsoa @ts-rest/express koa-route
            express-openapi @azure/functions @dataui/crud @nestjsx/crud @vercel/node consign express-load
            firebase-functions koa-swagger-decorator
        """,
        "go": """
            github.com/astaxie/beego github.com/beego/beego github.com/cloudwego/hertz github.com/danielgtaylor/huma
            github.com/emicklei/go-restful github.com/fasthttp/router github.com/go-martini/martini
            github.com/gobuffalo/buffalo github.com/gogf/gf github.com/grpc-ecosystem/grpc-gateway
            github.com/revel/revel github.com/uptrace/bunrouter github.com/zeromicro/go-zero/rest goa.design/goa goji.io
            gopkg.in/macaron.v1 github.com/kataras/iris github.com/alexedwards/flow github.com/bmizerany/pat
            github.com/dimfeld/httptreemux github.com/go-zoo/bone
        """,
        "maven": """
            io.javalin io.jooby io.ktor.server io.vertx.ext.web io.helidon.webserver
            com.sparkjava=spark org.apache.struts=org.apache.struts2 org.http4k.routing org.http4s.dsl
            akka.http.scaladsl.server org.apache.pekko.http.scaladsl.server play.api.mvc play.mvc ratpack.handling
            org.springframework.web.reactive.function.server org.springframework.web.servlet.function
            org.springframework.data.rest jakarta.servlet.annotation.WebServlet javax.servlet.annotation.WebServlet
            jakarta.servlet.http.HttpServlet javax.servlet.http.HttpServlet com.sun.net.httpserver.HttpServer
        """,
        "cargo": "gotham loco-rs ntex poem rocket rouille salvo tide tiny_http warp",
        "rubygems": "cuba grape hanami padrino roda sinatra",
        "composer": """
            api-platform/core cakephp/cakephp codeigniter4/framework laminas/laminas-mvc laravel/lumen-framework
            mezzio/mezzio slim/slim symfony/framework-bundle yiisoft/yii2 dingo/api laravel/folio
            spatie/laravel-route-attributes
        """,
        "nuget": """
            FastEndpoints Microsoft.AspNetCore.OData Nancy ServiceStack System.Web.Http System.Web.Mvc
            Volo.Abp.Application.Services
        """,
        "pub": "dart_frog serverpod shelf_router",
        "swift": "Hummingbird Vapor",
    },
    SOCKETS: {
        "pypi": "channels.routing flask-sock flask-socketio python-socketio=socketio",
        "npm": "@fastify/websocket @nestjs/websockets express-ws socket.io",
        "maven": """
            jakarta.websocket.server javax.websocket.server org.springframework.web.socket.config
            io.micronaut.websocket.annotation.ServerWebSocket
        """,
        "nuget": "Microsoft.AspNetCore.SignalR",
    },
    TABLES: {
        "pypi": """
            beanie dataset gino mongoengine motor orator ormar peewee piccolo pony pymongo pynamodb pypika
            supabase tortoise-orm=tortoise
        """,
        "npm": """
            @adonisjs/lucid @mikro-orm/core @supabase/supabase-js bookshelf dynamoose kysely mongodb objection
            waterline @aws-sdk/client-dynamodb redbean-node
        """,
        "go": """
            entgo.io/ent github.com/Masterminds/squirrel github.com/doug-martin/goqu github.com/go-jet/jet
            github.com/go-pg/pg github.com/go-xorm/xorm github.com/gobuffalo/pop github.com/upper/db
            github.com/volatiletech/sqlboiler go.mongodb.org/mongo-driver gorm.io/gen xorm.io/xorm
        """,
        "maven": """
            com.mongodb com.querydsl io.ebean io.getquill org.jetbrains.exposed org.jooq org.ktorm org.liquibase
            org.springframework.data.mongodb com.typesafe.slick=slick app.cash.sqldelight
            org.springframework.data.jdbc.repository org.springframework.data.r2dbc.repository
        """,
        "cargo": "diesel mongodb rbatis sea-orm sea-query",
        "rubygems": "mongoid rom sequel",
        "composer": "doctrine/orm propel/propel cycle/orm robmorgan/phinx",
        "nuget": "FluentMigrator linq2db Marten MongoDB.Driver NHibernate NPoco ServiceStack.OrmLite SqlKata SqlSugar",
        "pub": "drift floor isar",
        "swift": "CoreData Fluent GRDB SwiftData",
    },
    REQUESTS: {
        "pypi": "gql grpclib pycurl thrift thriftpy2 tornado.httpclient treq uplink zeep",
        "npm": """
            @apollo/client @apollo/gateway @fastify/http-proxy @reduxjs/toolkit/query @trpc/client
            apollo-angular express-http-proxy graphql-request http-proxy http-proxy-middleware nice-grpc urql wretch
        """,
        "go": """
            github.com/apache/thrift github.com/cloudwego/kitex github.com/go-kit/kit/transport github.com/imroc/req
            github.com/micro/go-micro github.com/twitchtv/twirp github.com/valyala/fasthttp go-micro.dev net/rpc
        """,
        "maven": """
            io.ktor.client io.vertx.ext.web.client jakarta.ws.rs.client javax.ws.rs.client kong.unirest
            org.apache.dubbo org.apache.thrift org.springframework.cloud.gateway.route.builder sttp
            org.springframework.graphql.client org.springframework.ws.client
        """,
        "nuget": "Flurl GraphQL.Client Microsoft.Kiota RestEase RestSharp System.ServiceModel",
        "cargo": "surf ureq",
        "pub": "chopper dio http",
        "swift": "Alamofire Moya",
    },
    MESSAGES: {
        "pypi": """
            azure-servicebus=azure.servicebus dapr dramatiq faststream faust google-cloud-pubsub=google.cloud.pubsub_v1
            arq azure-eventhub=azure.eventhub huey kombu nameko pulsar-client=pulsar pyzmq=zmq rq stomp.py=stomp
        """,
        "npm": """
            @aws-sdk/client-sns @azure/service-bus @dapr/dapr @golevelup/nestjs-rabbitmq @google-cloud/pubsub bull
            bullmq kafka-node moleculer node-nats-streaming node-rdkafka pulsar-client rhea sqs-consumer
            @aws-sdk/client-eventbridge @aws-sdk/client-kinesis @azure/event-hubs bee-queue rascal zeromq
        """,
        "go": """
            cloud.google.com/go/pubsub github.com/ThreeDotsLabs/watermill github.com/apache/pulsar-client-go
            github.com/dapr/go-sdk github.com/hibiken/asynq github.com/nsqio/go-nsq github.com/Azure/go-amqp
        """,
        "maven": """
            com.google.cloud.pubsub io.eventuate org.apache.pulsar org.apache.rocketmq org.axonframework
            org.eclipse.microprofile.reactive.messaging org.springframework.cloud.stream
            com.azure.messaging com.google.cloud.spring.pubsub io.micronaut.configuration.kafka io.micronaut.rabbitmq
            jakarta.jms.JMSContext jakarta.jms.Session javax.jms.Session org.apache.camel reactor.kafka reactor.rabbitmq
            software.amazon.awssdk.services.sns software.amazon.awssdk.services.sqs
        """,
        "cargo": "async-nats lapin rdkafka",
        "rubygems": "bunny karafka ruby-kafka shoryuken sneakers",
        "composer": "php-amqplib/php-amqplib symfony/messenger",
        "nuget": "AWSSDK.SQS Azure.Messaging.ServiceBus Dapr DotNetCore.CAP EasyNetQ WolverineFx",
    },
}
"""By what they hide and by ecosystem. A row is a name that is declared or imported, or else `declared=imported`."""

_ECOSYSTEMS = {
    "python": "pypi", "javascript": "npm", "typescript": "npm", "go": "go", "java": "maven", "kotlin": "maven",
    "scala": "maven", "rust": "cargo", "ruby": "rubygems", "php": "composer", "csharp": "nuget", "dart": "pub",
    "swift": "swift",
}  # fmt: skip
_SEPARATORS = re.compile(r"[./:]+")


def _steps(name: str) -> tuple[str, ...]:
    return tuple(_SEPARATORS.split(name.lower().replace("-", "_")))


@cache
def _rows_by_steps(ecosystem: str) -> dict[tuple[str, ...], list[tuple[str, Hidden]]]:
    """The declared name of each framework with what it hides, under each of its names."""
    found = defaultdict(list)
    for hidden, ecosystems in _UNSUPPORTED.items():
        for row in ecosystems.get(ecosystem, "").split():
            for name in row.split("="):
                found[_steps(name)].append((row.partition("=")[0], hidden))
    return found


class Use(NamedTuple):
    ecosystem: str
    name: str
    path: str
    line: int


def _rows_for(ecosystem: str, name: str) -> Iterator[tuple[str, Hidden]]:
    rows, steps = _rows_by_steps(ecosystem), _steps(name)
    for length in range(1, len(steps) + 1):
        yield from rows.get(steps[:length], ())


def find(graph: GraphBuilder, file: File) -> Iterator[Use]:
    ecosystem = _ECOSYSTEMS.get(file.language, "")
    for imported in file.facts.imports:
        expr = file.exprs[imported.target]
        name = f"{file.exprs[expr.parts[0]].text}.{expr.text}" if expr.op == Op.IMPORTED else expr.text
        if any(_rows_for(ecosystem, name)) and not file.policy.is_test_file(file):
            targets = file.policy.import_targets(file, imported)
            if not any(isinstance(each, File) for each in targets):
                yield Use(ecosystem, name, file.path, expr.line)


def _declared(graph: GraphBuilder) -> Iterator[Use]:
    for path, text in graph.manifests.items():
        if (manifest := manifests.read(path, text)) is not None:
            for name in (each.name for each in manifest.dependencies):
                if any(_rows_for(manifest.ecosystem, name)):
                    yield Use(manifest.ecosystem, name, path, text.count("\n", 0, max(text.find(name), 0)) + 1)


def join(graph: GraphBuilder, imports: list[Use]) -> None:
    """A gap at each import, or else where the dependency is declared."""
    imported = {row for use in imports for row in _rows_for(use.ecosystem, use.name)}
    for uses, known in ((imports, set()), (_declared(graph), imported)):
        for use in uses:
            for name, hidden in set(_rows_for(use.ecosystem, use.name)) - known:
                reason = f"the {hidden.noun} of {name} are not read"
                graph.gap(Gap("unknown_framework", use.path, use.line, reason, hidden.facts))


EXTENSION = Extension(Use, find, join)
