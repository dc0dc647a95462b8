from tests.frameworks.helpers import handlers, lines, route_gaps
from tests.resolve.helpers import build


def test_spring_inherits_mappings_under_the_context_path():
    graph = build("""
        --- shop/src/main/resources/application.yml
        server:
          servlet:
            context-path: ${ROOT:/shop}
        api.base: /v2
        --- shop/src/main/java/a/All.java
        package a;
        import org.springframework.web.bind.annotation.*;
        interface PetsApi { @GetMapping("/pets") String list(); }
        @RequestMapping("${api.base}") abstract class Crud { @DeleteMapping("/{id}") void drop() {} }
        @RestController class Pets extends Crud implements PetsApi { public String list() { return ""; } }
        class NoController { @GetMapping("/decoy") void decoy() {} }
        @RestController class Generated implements OwnersApi { @Override public void owners() {} }
        --- vets/src/main/resources/application.properties
        server.port=80
        --- vets/src/main/kotlin/Vets.kt
        import org.springframework.web.bind.annotation.*
        const val VETS = "/vets"
        @RestController
        @RequestMapping(VETS)
        class Vets {
            @RequestMapping(value = ["/a", "$VETS/b"], method = [RequestMethod.POST])
            fun add(@RequestBody name: String) = name
        }
    """)
    assert handlers(graph) == lines("""
        GET /shop/v2/pets Pets.list
        DELETE /shop/v2/{id} Crud.drop
        POST /vets/a Vets.add
        POST /vets/vets/b Vets.add
    """)
    assert route_gaps(graph) == [("shop/src/main/java/a/All.java", 7)]


def test_jax_rs_and_micronaut():
    graph = build("""
        --- src/main/java/a/All.java
        package a;
        import jakarta.ws.rs.*;
        @ApplicationPath("api") class App {}
        @Path("users") class Users {
            @GET String list() { return ""; }
            @PUT @Path("{id: [0-9]+}") void save() {}
            @Path("{id}/roles") Roles roles() { return null; }
        }
        class Roles { @POST void grant() {} }
        @Path("remote") interface Client { @GET String call(); }
        --- src/main/java/a/Hello.java
        package a;
        import io.micronaut.http.annotation.*;
        @Controller("/hello") class Hello { @Get(uri = "/{name}") void greet() {} }
    """)
    assert handlers(graph) == lines("""
        GET /api/users Users.list
        PUT /api/users/{id: [0-9]+} Users.save
        POST /api/users/{id}/roles Roles.grant
        GET /hello/{name} Hello.greet
    """)


def test_a_profile_that_moves_the_routes_is_a_gap():
    project = """
        --- src/main/resources/application.properties
        server.servlet.context-path=/shop
        --- src/main/resources/application-live.properties
        server.servlet.context-path=LIVE
        --- src/main/java/Cart.java
        import org.springframework.web.bind.annotation.*;
        @RestController class Cart { @GetMapping("/cart") void show() {} }
    """
    moved, same = (build(project.replace("LIVE", prefix)) for prefix in ("/store", "/shop"))
    assert handlers(moved) == handlers(same) == {"GET /shop/cart Cart.show"}
    assert (route_gaps(moved), route_gaps(same)) == ([("src/main/java/Cart.java", 2)], [])


def test_an_annotation_of_the_projects_own_takes_the_path():
    graph = build("""
        --- A.java
        import org.springframework.web.bind.annotation.*;
        @RequestMapping(method = RequestMethod.GET) @interface OpenGet { String[] value() default {}; }
        @RestController class A { @OpenGet("/code") String code() { return ""; } }
    """)
    assert handlers(graph) == {"GET /code A.code"}
