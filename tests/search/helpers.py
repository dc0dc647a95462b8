"""A scripted embeddings server, and a small repository to search."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LIBRARY = '''
    --- library/loans.py
    """Lending books."""

    GRACE_DAYS = 3


    def overdue_fee(days):
        """What a reader owes for bringing a book back late."""
        return max(0, days - GRACE_DAYS) * 20


    class LoanDesk:
        def renewLoan(self, loan):
            # A reserved title cannot be kept for longer.
            return loan.extend(14)

        def delete_folder(self, place):
            place.rmtree()
    --- library/post.py
    def send_reminder(reader):
        """Mail a reader."""
        reader.inbox.put("Please come back")
    --- tests/test_loans.py
    def test_overdue_fee():
        assert overdue_fee(4) == 20
'''

TOPICS = (("fee", "owes", "penalty", "fine"), ("mail", "reminder", "notify"), ("renew", "prolong"))


def topic_vector(text):
    """Words of one topic mean the same."""
    words = re.findall(r"[a-z]+", text.lower())
    return [sum(word in topic for word in words) for topic in TOPICS] + [0.5]


class EmbeddingServer(ThreadingHTTPServer):
    """Answers as OpenAI's `/v1/embeddings` does, unless `reply` is set to a status and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.reply = None
        self.vector_of = topic_vector
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def take_texts(self):
        """The texts embedded since the last call."""
        requests, self.requests = self.requests, []
        return [text for request in requests for text in request["input"]]

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
        self.server.last_headers = str(self.headers)
        data = [{"index": i, "embedding": self.server.vector_of(text)} for i, text in enumerate(request["input"])]
        status, body = self.server.reply or (200, json.dumps({"data": data[::-1]}))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


def names(record):
    return [row["name"] for row in record.rows]


def caveats(record):
    return {caveat.code: caveat.message for caveat in record.caveats}


def quiet(stage, done, total):
    """Progress that goes nowhere."""
