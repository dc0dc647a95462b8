import pytest

from tests.graph.links.helpers import doubts, joined, links
from tests.resolve.helpers import build

PROTO = """
    --- api/doors.proto
    package home.v1;
    // service Commented { rpc Nothing(A) returns (B); }
    service Doors {
      rpc OpenDoor(A) returns (B) { option (google.api.http) = { get: "/doors/*" }; }
      rpc CloseDoor(A) returns (B);
    }
"""
SERVERS = {
    "python": """
    --- a.py
    import doors_pb2_grpc
    class Impl(doors_pb2_grpc.DoorsServicer):
        def OpenDoor(self, request, context): ...
        def helper(self): ...
    """,
    "go": """
    --- a.go
    package main
    import pb "example.com/gen/homev1"
    type impl struct{}
    func (s *impl) OpenDoor() {}
    func main() { pb.RegisterDoorsServer(nil, &impl{}) }
    """,
    "java": """
    --- Impl.java
    import home.v1.DoorsGrpc;
    class Impl extends DoorsGrpc.DoorsImplBase { public void openDoor(A a, Object observer) {} }
    """,
    "csharp": """
    --- Impl.cs
    class Impl : Doors.DoorsBase { public override Task OpenDoor(A a, ServerCallContext context) => null; }
    """,
    "node": """
    --- a.js
    function openDoor(call, done) {}
    server.addService(home.v1.Doors.service, { openDoor });
    """,
    "python with no base class": """
    --- a.py
    import doors_pb2_grpc
    class Impl:
        def OpenDoor(self, request, context): ...
    doors_pb2_grpc.add_DoorsServicer_to_server(Impl(), None)
    """,
    "nest": """
    --- a.ts
    import { GrpcMethod } from "@nestjs/microservices";
    class Impl { @GrpcMethod("Doors", "OpenDoor") openDoor() {} }
    """,
}
CLIENTS = {
    "python": """
    --- c.py
    import doors_pb2_grpc
    class C:
        def __init__(self, channel): self.stub = doors_pb2_grpc.DoorsStub(channel)
        def call(self): self.stub.OpenDoor(None)
    """,
    "go": """
    --- c.go
    package main
    import pb "example.com/gen/homev1"
    func call() { client := pb.NewDoorsClient(nil); client.OpenDoor(nil) }
    """,
    "java": """
    --- C.java
    import home.v1.DoorsGrpc;
    class C { void call() { DoorsGrpc.newBlockingStub(null).withDeadlineAfter(1, null).openDoor(null); } }
    """,
    "csharp": """
    --- C.cs
    class C(Doors.DoorsClient doors) { void call() { doors.OpenDoorAsync(null); } }
    """,
    "node": """
    --- c.js
    const client = new home.v1.Doors("doors:1", grpc.credentials.createInsecure());
    function call() { client.openDoor({}); }
    """,
    "promisify": """
    --- c.js
    const client = new home.v1.Doors("doors:1", grpc.credentials.createInsecure());
    function call() { return promisify(client.openDoor).bind(client); }
    """,
    "Connect": """
    --- c.ts
    import { createClient } from "@connectrpc/connect";
    const client = createClient(Doors, transport);
    function call() { client.openDoor({}); }
    """,
    "nest": """
    --- c.ts
    import { ClientGrpc } from "@nestjs/microservices";
    interface DoorsService { openDoor(a: any): any }
    class C { private remote: DoorsService; call() { this.remote.openDoor({}); } }
    """,
    "tonic": """
    --- c.rs
    use home::doors_client::DoorsClient;
    use tonic::Request;
    async fn call() { let mut c = DoorsClient::connect("http://doors").await?; c.open_door(Request::new(1)); }
    """,
    "go, by the name of a field's type": """
    --- c.go
    package main
    import "example.com/contracts/home"
    func call(client home.DoorsClient) { client.OpenDoor(nil) }
    """,
}


def reached(system):
    return {
        (sender.rpartition(".")[2], key, handler.rpartition(".")[2].lower()) for sender, key, handler in links(system)
    }


@pytest.mark.parametrize("server", SERVERS)
def test_a_server_needs_no_generated_code(server):
    system = joined(client=PROTO + CLIENTS["go"], server=PROTO + SERVERS[server])
    assert reached(system) == {("call", "/home.v1.Doors/OpenDoor", "opendoor")}
    assert [each.url for each in system.ports["server"].endpoints] == ["/home.v1.Doors/OpenDoor", "/doors/*"]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_needs_no_proto_file_of_its_own(client):
    system = joined(client=CLIENTS[client], server=PROTO + SERVERS["python"])
    assert reached(system) == {("call", "/home.v1.Doors/OpenDoor", "opendoor")}


def test_another_package_is_another_service():
    other = PROTO.replace("home.v1", "car.v1") + SERVERS["python"]
    assert not links(joined(client=PROTO + CLIENTS["python"], other=other))


def test_two_servers_of_one_rpc_give_a_gap_and_no_link():
    system = joined(client=PROTO + CLIENTS["go"], one=PROTO + SERVERS["python"], two=PROTO + SERVERS["java"])
    assert (links(system), doubts(system)) == (set(), {("ambiguous_link", "call")})


def test_a_stub_of_no_known_type_is_a_gap_if_some_service_has_the_method():
    client = "--- c.py\ndef call(stub): stub.OpenDoor(None)\ndef other(stub): stub.Paint(None)\n"
    system = joined(client=client, server=PROTO + SERVERS["python"])
    assert (links(system), doubts(system)) == (set(), {("unread_link", "call")})


def test_handlers_that_cannot_be_found_are_a_gap():
    graph = build("--- a.js\nserver.addService(home.v1.Doors.service, require('elsewhere').handlers());\n")
    assert [gap.reason for gap in graph.gaps if "Route" in gap.hides] == ["only a run would tell what serves Doors"]


SERVES_TWO = """
    --- a.go
    package main
    import pb "example.com/gen/homev1"
    type impl struct {
        pb.UnimplementedDoorsServer
        pb.UnimplementedLampsServer
    }
    func (s *impl) OpenDoor() {}
    func (s *impl) Dim() {}
"""


def test_one_class_may_serve_several_services():
    graph = build(PROTO + "    service Lamps { rpc Dim(A) returns (B); }\n" + SERVES_TWO)
    urls = {node.properties["url"] for node in graph.nodes if node.label == "Route"}
    assert urls == {"/home.v1.Doors/OpenDoor", "/home.v1.Lamps/Dim"}


def test_without_the_proto_file_their_methods_cannot_be_told_apart():
    graph = build(SERVES_TWO)
    assert not [node for node in graph.nodes if node.label == "Route"]
    assert {gap.reason.split()[-1] for gap in graph.gaps if "Route" in gap.hides} == {"Doors", "Lamps"}


def test_a_request_over_http_reaches_the_rpc_that_the_proto_file_gives_its_url():
    page = "--- page.js\nfunction call() { fetch('http://server/doors/front'); }\n"
    assert reached(joined(page=page, server=PROTO + SERVERS["go"])) == {("call", "GET /doors/*", "opendoor")}
