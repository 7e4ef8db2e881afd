"""A client of the captions page's server, on loopback."""

import contextlib
import http.client
import json
import socket
import threading


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Visitor:
    def __init__(self, port, key=None):
        self.port, self.key = port, key
        self.link = f"http://127.0.0.1:{port}/#{key}"

    def ask(self, path, body=None, headers=()):
        """A body makes it a POST. Gives the response, with what it holds in `text`."""
        with contextlib.closing(self.send(path, body, headers)) as connection:
            response = connection.getresponse()
            response.body = response.read()
        response.text = response.body.decode(errors="replace")
        return response

    def get(self, name):
        return json.loads(self.ask(f"/api/{name}").text)

    def post(self, name, **fields):
        return self.ask(f"/api/{name}", json.dumps(fields).encode())

    def send(self, path, body=None, headers=()):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        key = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        connection.request("GET" if body is None else "POST", path, body, key | dict(headers))
        return connection

    def follow(self, path="/events", headers=()):
        return Stream(self.send(path, headers=headers).getresponse())


class Stream:
    def __init__(self, response):
        assert response.status == 200
        self.messages, self.last_id, self.beats, self.ended = [], None, 0, False
        threading.Thread(target=self._read, args=(response,), daemon=True).start()

    def texts(self, kind="word"):
        return [message["text"] for message in self.messages if message["kind"] == kind]

    def _read(self, response):
        with response, contextlib.suppress(OSError, http.client.HTTPException):
            for line in response:
                name, colon, value = line.decode().strip().partition(":")
                if name == "id":
                    self.last_id = value.strip()
                elif name == "data":
                    self.messages.append(json.loads(value))
                self.beats += bool(colon and not name)
        self.ended = True
