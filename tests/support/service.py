"""A loopback server that speaks the Messages API, for the real SDK to talk to. It is no model."""

import json
import re
import threading
from collections import Counter

from tests.support.commands import fix_reply
from tests.support.sites import QuietHandler, Response, Server

JSON = {"Content-Type": "application/json"}
USAGE = {"input_tokens": 1000, "output_tokens": 200}
# At claude-sonnet-5-6's prices.
COST = 0.004


def element_in(payload):
    content = payload["messages"][0]["content"]
    text = content if isinstance(content, str) else content[-1]["text"]
    return re.search(r"<element>\n`+html\n(.*)\n`+\n</element>", text, re.DOTALL)[1]


def natural_order(payload):
    element = element_in(payload)
    fixed = re.sub(r'tabindex="\d+"', 'tabindex="0"', element)
    return fix_reply(element, fixed) if fixed != element else "UNRESOLVED: I only know tabindex."


def message(payload, text, **fields):
    body = {
        "type": "message",
        "id": "msg_1",
        "role": "assistant",
        "model": payload["model"],
        "usage": USAGE,
        "stop_reason": "end_turn",
    }
    return body | {"content": [{"type": "text", "text": text}]} | fields


def as_json(body, status=200, **headers):
    return Response(json.dumps(body), status, JSON | {name.replace("_", "-"): value for name, value in headers.items()})


def error(status, kind, text, **headers):
    return as_json({"type": "error", "error": {"type": kind, "message": text}}, status, **headers)


class Service:
    """`behave(payload, tries)` returns a reply's text, a whole message, or a Response. `tries` counts that element's."""

    def __init__(self, behave=None):
        self.behave = behave or (lambda payload, _: natural_order(payload))
        self.payloads, self.headers, self.batches = [], [], {}
        self.batches_end = threading.Event()
        self.batches_end.set()
        self.active = self.most_active = 0
        self._tries, self._lock = Counter(), threading.Lock()
        service = self

        class Handler(QuietHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                if len(body := self.rfile.read(length)) == length:
                    service.headers.append(dict(self.headers))
                    self.send(
                        service._create_batch(json.loads(body))
                        if "batches" in self.path
                        else service._respond(json.loads(body))
                    )

            def do_GET(self):
                self.send(service._look_at_batch(*self.path.split("?")[0].split("/")[4:]))

        self._server = Server(Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def _respond(self, payload):
        with self._lock:
            self.payloads.append(payload)
            self._tries[element_in(payload)] += 1
            tries, self.active = self._tries[element_in(payload)], self.active + 1
            self.most_active = max(self.most_active, self.active)
        answer = self.behave(payload, tries)
        with self._lock:
            self.active -= 1
        return (
            answer
            if isinstance(answer, Response)
            else as_json(message(payload, answer) if isinstance(answer, str) else answer)
        )

    def _create_batch(self, body):
        results = []
        for request in reversed(body["requests"]):
            assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", request["custom_id"])
            response = self._respond(request["params"])
            result = (
                {"type": "succeeded", "message": json.loads(response.body)}
                if response.status == 200
                else {"type": "expired"}
            )
            if response.status not in (200, 408):
                result = {"type": "errored", "error": json.loads(response.body)}
            results.append(json.dumps({"custom_id": request["custom_id"], "result": result}))
        name = f"msgbatch_{len(self.batches)}"
        self.batches[name] = results
        return as_json({"id": name, "processing_status": "in_progress"})

    def _look_at_batch(self, name, results=None):
        if results:
            return Response("\n".join(self.batches[name]), headers={"Content-Type": "application/binary"})
        ended = {"processing_status": "ended", "results_url": f"{self.url}/v1/messages/batches/{name}/results"}
        return as_json({"id": name, **(ended if self.batches_end.is_set() else {"processing_status": "in_progress"})})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop()
