import pytest

from tests.graph.links.helpers import doubts, joined, links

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
}


def reached(system):
    return {
        (sender.rpartition(".")[2], key, handler.rpartition(".")[2].lower()) for sender, key, handler in links(system)
    }


@pytest.mark.parametrize("server", SERVERS)
def test_a_server_needs_no_generated_code(server):
    system = joined(client=PROTO + CLIENTS["go"], server=PROTO + SERVERS[server])
    assert reached(system) == {("call", "/home.v1.Doors/OpenDoor", "opendoor")}
    assert len(system.ports["server"].endpoints) == 1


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
