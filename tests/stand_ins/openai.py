"""A loopback stand-in for OpenAI's chat completions, files and batches."""

import json
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from email import message_from_bytes

from edgar_assets.demo.loopback import Reply, listening

KEY = "sk-stand-in-0123456789"
FIELDS = ("name", "subject", "location", "total_cost", "spent_to_date", "capacity", "start", "completion")


def mention(passage, **fields):
    """A mention that quotes the whole passage."""
    base = {"passage": passage["id"], "quote": passage["text"], "project_type": "new_facility", "status": "planned"}
    return base | dict.fromkeys(FIELDS) | {"partners": [], "technologies": []} | fields


def plants(passage):
    """The default "model": it finds "plant in Town, State", with any amount and "next year"."""
    found = {
        field: match[1]
        for field, pattern in (
            ("location", r"plant in (\w+, \w+)"),
            ("total_cost", r"(\$[\d.]+ [mb]illion)"),
            ("completion", "(next year)"),
        )
        if (match := re.search(pattern, passage["text"]))
    }
    return [mention(passage, **found)] if "location" in found else []


def error(status, code, message="", **headers):
    body = {"error": {"message": message, "type": code, "param": None, "code": code}}
    return _json(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


def _json(value, status=200, headers=None):
    return Reply(json.dumps(value).encode(), status, "application/json", headers or {})


def _is_strict(schema):
    if schema.get("type") == "object":
        is_closed = schema.get("additionalProperties") is False and schema["required"] == list(schema["properties"])
        return is_closed and all(map(_is_strict, schema["properties"].values()))
    return _is_strict(schema["items"]) if "items" in schema else not {"allOf", "not", "if"} & schema.keys()


class OpenAI:
    def __init__(self):
        self.model = plants
        self.before = lambda request: None  # may return a Reply to send instead, or block
        self.after = lambda request: None  # runs once a request has had its effect, before the reply is sent
        self.refuses = self.cuts_off = lambda passages: False
        self.headers = {}
        self.batch_outcomes = []  # for each batch in turn, (status, requests finished); then all are completed
        self.batches_may_end = True
        self.requests, self.files, self.batches = [], {}, {}
        self.answered = Counter()  # how often each passage got a finished reply
        self.billed = Counter()  # tokens
        self._lock = threading.RLock()

    @contextmanager
    def serving(self):
        with listening(self._respond) as address:
            yield f"{address}/v1"

    def _respond(self, request):
        self.requests.append(request)
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return error(401, "invalid_api_key", f"Incorrect API key provided: {request.headers['Authorization']}")
        if reply := self.before(request):
            return reply
        with self._lock:
            reply = self._route(request)
        self.after(request)
        return reply

    def _route(self, request):
        match request.method, request.path.split("/")[2:]:
            case "POST", ["chat", "completions"]:
                body = json.loads(request.body)
                spec = body["response_format"]["json_schema"]
                if not (spec["strict"] and _is_strict(spec["schema"])) or {"max_tokens", "temperature"} & body.keys():
                    return error(400, "invalid_request_error", "Invalid schema or unsupported parameter.")
                return _json(self._complete(body), headers=self.headers)
            case "POST", ["files"]:
                form = message_from_bytes(
                    f"Content-Type: {request.headers['Content-Type']}\n\n".encode() + request.body
                )
                content = next(part for part in form.get_payload() if part.get_filename()).get_payload(decode=True)
                return _json({"id": self._keep(content), "object": "file", "purpose": "batch"})
            case "GET", ["files", file_id, "content"]:
                return Reply(self.files[file_id], content_type="application/octet-stream")
            case "POST", ["batches"]:
                batch = {"id": f"batch_{len(self.batches)}", "status": "validating", "created_at": int(time.time())}
                self.batches[batch["id"]] = batch | json.loads(request.body)
                return _json(self.batches[batch["id"]])
            case "GET", ["batches"]:
                return _json({"object": "list", "data": list(self.batches.values())[::-1], "has_more": False})
            case "GET", ["batches", batch_id] if batch_id in self.batches:
                return _json(self._advance(self.batches[batch_id]))
        return error(404, "not_found")

    def _complete(self, body):
        passages = json.loads(body["messages"][-1]["content"])["passages"]
        content = json.dumps({"mentions": [each for passage in passages for each in self.model(passage)]})
        message, finish = {"role": "assistant", "content": content, "refusal": None}, "stop"
        if self.refuses(passages):
            message |= {"content": None, "refusal": "I cannot help with that."}
        elif self.cuts_off(passages):
            message["content"], finish = content[: len(content) // 2], "length"
        else:
            self.answered.update(passage["text"] for passage in passages)
        sent = len(json.dumps(body["response_format"], separators=(",", ":")))
        sent += sum(len(message["content"]) for message in body["messages"])
        usage = {"prompt_tokens": sent // 4, "completion_tokens": len(content) // 4}
        self.billed.update(usage)
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        return {"object": "chat.completion", "model": f"{body['model']}-2026-12-01", "choices": choices, "usage": usage}

    def _advance(self, batch):
        if batch["status"] == "validating":
            batch["status"] = "in_progress"
        elif batch["status"] == "in_progress" and self.batches_may_end:
            lines = [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]
            batch["status"], finished = self.batch_outcomes.pop(0) if self.batch_outcomes else ("completed", len(lines))
            done = [
                {"response": {"status_code": 200, "body": self._complete(line["body"])}} for line in lines[:finished]
            ]
            late = [{"response": None, "error": {"code": "batch_expired"}}] * (len(lines) - finished)
            results = [{"custom_id": line["custom_id"]} | each for line, each in zip(lines, done + late, strict=True)]
            for field, some in (("output_file_id", results[:finished]), ("error_file_id", results[finished:])):
                batch[field] = self._keep("\n".join(map(json.dumps, reversed(some))).encode()) if some else None
        return batch

    def _keep(self, content):
        file_id = f"file-{len(self.files)}"
        self.files[file_id] = content
        return file_id
