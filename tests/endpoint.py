"""An OpenAI-compatible server on the loopback address, which knows how to model the bakery."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import BAKERY_ITEMS, bakery_reply, items, verdict


def bakery_answer(prompt, replies):
    """`replies` are given first, in order, to whatever is not a request for a verdict."""
    if prompt.startswith("Check this"):
        return verdict()
    if replies:
        return replies.pop(0)
    again = re.findall(
        r"^(\w+)(?::| =)(?=.*\n(?:  .*\n)*Trouble:|.*\.\.\. #)", prompt, re.MULTILINE
    )
    return items(*(BAKERY_ITEMS[id] for id in again)) if again else bakery_reply()


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.open = threading.Event()  # Clear it to keep callers waiting.
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.prompts, self.replies, self.keys = [], [], []
        self.open.set()

    def close(self):
        self.open.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A caller that was cancelled has hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = "\n".join(message["content"] for message in request["messages"])
        reply = bakery_answer(prompt, self.server.replies)
        self.server.keys.append(self.headers["Authorization"])
        self.server.prompts.append(prompt)
        self.server.open.wait()
        message = {
            "role": "assistant",
            "content": reply if isinstance(reply, str) else json.dumps(reply),
        }
        choices = [{"delta": message}, {"delta": {}, "finish_reason": "stop"}]
        pieces = [*(json.dumps({"choices": [choice]}) for choice in choices), "[DONE]"]
        body = "".join(f"data: {piece}\n\n" for piece in pieces)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
