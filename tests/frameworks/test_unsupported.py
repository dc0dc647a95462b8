from tests.resolve.helpers import build


def gaps(text):
    return [(gap.path, gap.line, gap.reason) for gap in build(text).gaps if gap.cause == "unknown_framework"]


def test_a_framework_with_no_reader_is_a_gap_where_it_is_imported_or_else_declared():
    assert gaps("""
        --- requirements.txt
        CherryPy==18.10.0
        falcon
        aiohttp
        --- site.py
        import aiohttp
        import cherrypy
    """) == [
        ("requirements.txt", 2, "the routes of falcon are not read"),
        ("site.py", 2, "the routes of cherrypy are not read"),
    ]


def test_a_namesake_in_the_project_or_a_use_in_tests_is_no_gap():
    assert not gaps("""
        --- bottle.py
        --- cellar.py
        import bottle
        --- tests/test_client.py
        from aiohttp import web
    """)


def test_a_servlet_is_a_gap_and_its_request_is_not():
    assert gaps("""
        --- Shop.java
        import javax.servlet.http.HttpServlet;
        import javax.servlet.http.HttpServletRequest;
    """) == [("Shop.java", 1, "the routes of javax.servlet.http.HttpServlet are not read")]


def test_a_server_of_websockets_is_a_gap_and_a_client_is_not():
    assert gaps("""
        --- server.js
        import { Server } from "socket.io";
        --- page.js
        import { io } from "socket.io-client";
    """) == [("server.js", 1, "the WebSocket routes of socket.io are not read")]
