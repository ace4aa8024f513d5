"""An OpenAI-compatible server on loopback, which a test scripts."""

import json
import re
import socket
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = object()
"""As a script's answer: close the connection without a response."""


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(text, finish_reason="stop", usage=(100, 50)):
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    choice = {"message": {"content": text}, "text": text, "finish_reason": finish_reason}
    return Answer({"model": "served-1", "choices": [choice], "usage": counts})


def failure(status, message, code=None, **headers):
    return Answer({"error": {"message": message, "code": code}}, status, headers)


def prompt_of(body):
    return body["messages"][-1]["content"] if "messages" in body else body["prompt"]


def able_model(body):
    """Rephrases by noting its instructions, and solves an adding problem unless told `short`."""
    prompt = prompt_of(body)
    if body["model"] == "rephraser":
        task, instructions = prompt.removeprefix("Task description:\n").split("\n\nRewrite")
        notes = [f"Kept {word}." for word in ("short", "longer", "formal") if word in instructions]
        return completion(" ".join([f"Version {body['seed'] % 1000}.", *notes, task]))
    number = int(re.search(r"plus (\d+)", prompt)[1])
    mistake = "Kept short" in prompt and body["seed"] % 4 > 0
    return completion(f"```python\ndef add(x):\n    return x + {number + mistake}\n```")


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script=able_model, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.requests, self.paths, self.headers = [], [], []
        self.files, self.batches = {}, []
        self.finish_batch = self.complete_batch
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # Tests kill clients on purpose.

    def times_asked(self):
        return Counter(json.dumps(body, sort_keys=True) for body in self.requests)

    def complete_batch(self, batch, lines):
        """Answer every line by the script, in reverse, with failures in a file of their own."""
        results = {True: [], False: []}
        for line in reversed(lines):
            self.requests.append(line["body"])
            answer = self.script(line["body"])
            result = {"custom_id": line["custom_id"], "response": None, "error": None}
            if answer is DROP:
                result["error"] = {"code": "batch_expired", "message": "It expired."}
            else:
                result["response"] = {"status_code": answer.status, "body": answer.body}
            results[answer is not DROP and answer.status == 200].append(json.dumps(result))
        for is_output, texts in results.items():
            name = "output_file_id" if is_output else "error_file_id"
            batch[name] = self.store("\n".join(texts)) if texts else None
        batch["status"] = (
            "expired" if any("batch_expired" in t for t in results[False]) else "completed"
        )

    def store(self, text):
        self.files[name := f"file-{len(self.files)}"] = text
        return name


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        server = self.server
        if self.path.endswith("/files"):
            lines = re.findall(r'(?m)^\{"custom_id".*', content.decode())
            return self._send(Answer({"id": server.store("\n".join(lines))}))
        body = json.loads(content)
        if self.path.endswith("/batches"):
            batch = {"id": f"batch-{len(server.batches)}", "created_at": int(time.time())}
            server.batches.append(batch := batch | body | {"status": "in_progress"})
            return self._send(Answer(batch))
        with server.lock:
            server.requests.append(body)
            server.paths.append(self.path)
            server.headers.append(self.headers)
        return self._send(server.script(body))

    def do_GET(self):
        server, parts = self.server, self.path.partition("?")[0].split("/")
        if parts[-1] == "content":
            return self._send(Answer(server.files[parts[-2]]))
        if parts[-2] == "batches":
            batch = server.batches[int(parts[-1].split("-")[1])]
            if batch["status"] == "in_progress":
                lines = server.files[batch["input_file_id"]].splitlines()
                server.finish_batch(batch, [json.loads(line) for line in lines])
            return self._send(Answer(batch))
        return self._send(Answer({"data": server.batches[::-1], "has_more": False}))

    def _send(self, answer):
        if answer is DROP:
            self.close_connection = True
            return
        content = (
            answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
        ).encode()
        self.send_response(answer.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (headers | answer.headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)


def model_sections(url, *, coder="", rephraser="", names=("coder",)):
    """The study file's sections for a rephraser, unless that is None, and some coders."""
    common = f'provider = "openai"\nbase_url = "{url}"\n'
    text = "" if rephraser is None else f'[rephraser]\nmodel = "rephraser"\n{common}{rephraser}\n'
    return text + "".join(
        f'[[models]]\nname = "{name}"\nmodel = "{name}"\n{common}{coder}\n' for name in names
    )
