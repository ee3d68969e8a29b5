"""A loopback server that speaks Messages, Message Batches and Chat Completions, for the real SDKs. It is no model."""

import json
import re
import threading
from collections import Counter
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

from tests.support.commands import fix_reply, rammendo
from tests.support.sites import QuietHandler, Response, Server

JSON = {"Content-Type": "application/json"}
USAGE = {"input_tokens": 1000, "output_tokens": 200}
# At claude-sonnet-5-6's prices.
COST = 0.004
NOW = {"retry_after": "0"}


def element_in(payload):
    content = next(turn["content"] for turn in payload["messages"] if turn["role"] == "user")
    text = content if isinstance(content, str) else content[-1]["text"]
    found = re.search(r"<element>\n`+html\n(.*)\n`+\n</element>", text, re.DOTALL)
    return found[1] if found else text  # a request about a cause has no one element


def number_of(html):
    return int(re.search(r'tabindex="(\d+)"', html)[1])


def natural_order(payload):
    element = element_in(payload)
    fixed = re.sub(r'tabindex="\d+"', 'tabindex="0"', element)
    return fix_reply(element, fixed) if fixed != element else "UNRESOLVED: I only know tabindex."


def message(payload, text, **fields):
    body = {"type": "message", "id": "msg_1", "role": "assistant", "model": payload["model"], "usage": USAGE}
    return body | {"stop_reason": "end_turn", "content": [{"type": "text", "text": text}]} | fields


def completion(payload, text, finish_reason="stop", usage=None, **fields):
    return {
        "model": payload["model"],
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": {"content": text, **fields}}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 200} if usage is None else usage,
    }


def spends_it_all(payload, _):
    if "stream_options" in payload:
        usage = {"prompt_tokens": 1000, "completion_tokens": payload["max_tokens"]}
        return completion(payload, natural_order(payload), usage=usage)
    return message(payload, natural_order(payload), usage=USAGE | {"output_tokens": payload["max_tokens"]})


def as_json(body, status=200, **headers):
    return Response(json.dumps(body), status, JSON | {name.replace("_", "-"): value for name, value in headers.items()})


def error(status, kind, text, **headers):
    return as_json({"type": "error", "error": {"type": kind, "message": text}}, status, **headers)


def as_stream(events):
    lines = (
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n" for event in events
    )
    return Response("".join(lines), headers={"Content-Type": "text/event-stream"})


def message_events(body):
    start = body | {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(body["content"]):
        kind = block["type"]
        events.append({"type": "content_block_start", "index": index, "content_block": block | {kind: ""}})
        for piece in (block[kind][:9], block[kind][9:]):
            events.append(
                {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", kind: piece}}
            )
        events.append({"type": "content_block_stop", "index": index})
    usage = {"input_tokens": None, "output_tokens": body["usage"]["output_tokens"]}
    ending = {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def completion_chunks(body):
    [choice] = body["choices"]
    deltas = [{field: piece} for field, text in choice["message"].items() if text for piece in (text[:9], text[9:])]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": choice["finish_reason"]}]
    return [*({"model": body["model"], "choices": [one]} for one in choices), {"choices": [], "usage": body["usage"]}]


def verify(scan, out, service, *args, judge=False, **keywords):
    options = ("--base-url", service.url, "--pictures", 0, "--out", out)
    return rammendo("verify", scan, *options, *args, judge=judge, **keywords)


class Service:
    """`behave(payload, tries)` returns a reply's text, a whole body, or a Response. `tries` counts that element's.

    `gateway(create)` stands before the making of a batch: it may call `create`, and returns what the client gets.
    `bill` is what the answers cost at claude-sonnet-5-6's prices, whether or not they reached the client.
    """

    def __init__(self, behave=None):
        self.behave = behave or (lambda payload, _: natural_order(payload))
        self.gateway = lambda create: create()
        self.payloads, self.headers, self.batches, self.bill = [], [], {}, 0.0
        self.batches_end = threading.Event()
        self.batches_end.set()
        self.active = self.most_active = self.streamed = 0
        self._tries, self._lock, self._made = Counter(), threading.RLock(), {}
        service = self

        class Handler(QuietHandler):
            def do_POST(self):
                length = int(self.headers.get("Content-Length", 0))
                if len(body := self.rfile.read(length)) == length:
                    service.headers.append({name.lower(): value for name, value in self.headers.items()})
                    self.send(service._route(self.command, urlsplit(self.path), json.loads(body or "{}")))

            do_GET = do_POST

        self._server = Server(Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def _route(self, method, url, body):
        match method, url.path.split("/")[1:]:
            case "POST", ["v1", "messages"]:
                return self._reply(body, message, message_events)
            case "POST", ["v1", "chat", "completions"]:
                return self._reply(body, completion, completion_chunks)
            case "POST", ["v1", "messages", "batches"]:
                return self.gateway(lambda: self.create_batch(body["requests"]))
            case "GET", ["v1", "messages", "batches"]:
                return self._list(parse_qs(url.query).get("after_id", [None])[0])
            case _, ["v1", "messages", "batches", name, *action] if name in self.batches:
                if action == ["results"]:
                    return Response("\n".join(map(json.dumps, self.batches[name])))
                if action == ["cancel"]:
                    self.cancel(name)
                return as_json(self._describe(name))
        return error(404, "not_found_error", "Not found")

    def _reply(self, payload, shape, events):
        streamed = payload.pop("stream", False)
        self.streamed += streamed
        answer = self._answer(payload, shape)
        return answer if isinstance(answer, Response) else as_stream(events(answer)) if streamed else as_json(answer)

    def _answer(self, payload, shape, discount=1.0):
        with self._lock:
            self.payloads.append(payload)
            self._tries[element_in(payload)] += 1
            tries, self.active = self._tries[element_in(payload)], self.active + 1
            self.most_active = max(self.most_active, self.active)
        answer = self.behave(payload, tries)
        answer = shape(payload, answer) if isinstance(answer, str) else answer
        with self._lock:
            self.active -= 1
            self.bill += 0 if isinstance(answer, Response) else _cost(answer) * discount
        return answer

    def create_batch(self, requests):
        results = []
        for request in reversed(requests):
            assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", request["custom_id"])
            answer = self._answer(request["params"], message, discount=0.5)
            if not isinstance(answer, Response):
                result = {"type": "succeeded", "message": answer}
            else:
                result = (
                    {"type": "expired"}
                    if answer.status == 408
                    else {"type": "errored", "error": json.loads(answer.body)}
                )
            results.append({"custom_id": request["custom_id"], "result": result})
        with self._lock:
            name = f"msgbatch_{len(self._made)}"
            self._made[name] = {"created_at": datetime.now(UTC).isoformat()}
            self.batches[name] = results
        return as_json(self._describe(name) | {"processing_status": "in_progress"})

    def cancel(self, name, done=2):
        """The first requests are done by then, and the others are not billed."""
        for line in self.batches[name][done:]:
            self.bill -= _cost(line["result"].get("message", {})) / 2
            line["result"] = {"type": "canceled"}
        self._made[name]["processing_status"] = "ended"

    def _describe(self, name):
        status = "ended" if self.batches_end.is_set() else "in_progress"
        counts = {"processing": 0, "succeeded": len(self.batches[name])}
        return {"id": name, "processing_status": status, "request_counts": counts} | self._made[name]

    def _list(self, after):
        names = list(reversed(self.batches))
        rest = names[names.index(after) + 1 :] if after else names
        return as_json({"data": [self._describe(name) for name in rest[:2]], "has_more": len(rest) > 2})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop()


def _cost(body):
    usage = body.get("usage") or {}
    tokens = (
        usage.get("input_tokens", usage.get("prompt_tokens", 0)),
        usage.get("output_tokens", usage.get("completion_tokens", 0)),
    )
    return (tokens[0] * 2 + tokens[1] * 10) / 1e6
