"""A model server on loopback that speaks four vendors' APIs, and plays the scripted reviewer."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripted_reviewer import cases_in, next_call

TOKENS_IN, TOKENS_OUT = 100, 10


class ScriptedModels(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen, self.tools, self.turns = {}, set(), 0
        """By model, the cases that reached it; the tools on offer; the requests of the reviews."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def decide(self, model, tools, conversation):
        """A tool's name, as the client calls it, and its arguments; None for a last word."""
        texts = list(strings_in(conversation))
        prompt = next((text for text in texts if "on Circle Hub, in the run" in text), None)
        if not (prompt and tools):
            return None
        answers = list(filter(None, map(answer_in, texts)))
        self.tools.update(tools)
        self.turns += 1
        self.seen.setdefault(model, {}).update({case["title"]: case for case in cases_in(answers)})
        call = next_call(prompt, answers)
        return call and (next(name for name in tools if name.endswith(call[0])), call[1])


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)


def answer_in(text):
    """The Hub's answer, whatever a client has put around it. One that was cut raises."""
    if '"next_call":' in text:
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    return None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send("application/json", json.dumps({"data": [], "models": []}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if "count" in path.lower():
            return self.send("application/json", '{"input_tokens": 1, "totalTokens": 1}')
        apis = {"responses": self.responding, "completions": self.chat, "messages": self.messages}
        self.id = f"id_{self.server.turns}"
        return apis.get(path.rpartition("/")[2], self.gemini)(body)

    def send(self, media_type, text):
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def stream(self, *events, end=""):
        named = (f"event: {e['type']}\n" if "type" in e else "" for e in events)
        lines = (f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(named, events, strict=True))
        self.send("text/event-stream", "".join(lines) + end)

    def chat(self, body):
        tools = [each["function"]["name"] for each in body.get("tools", ())]
        message = {"role": "assistant", "content": "Done."}
        if call := self.server.decide(body["model"], tools, body["messages"]):
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            made = {"index": 0, "id": self.id, "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [made]}
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": 110}
        whole = {"id": self.id, "created": 1, "model": body["model"], "usage": usage}
        choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
        if body.get("stream"):
            chunk = {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
            return self.stream(whole | chunk, end="data: [DONE]\n\n")
        whole |= {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return self.send("application/json", json.dumps(whole))

    def responding(self, body):
        tools = [
            f"{each['name']}/{inner['name']}"
            if inner is not each
            else each.get("name", each["type"])
            for each in body.get("tools", ())
            for inner in each.get("tools", [each])
        ]
        text = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": text}
        if call := self.server.decide(body["model"], tools, body["input"]):
            space, _, name = call[0].rpartition("/")
            item = {"type": "function_call", "call_id": self.id, "name": name}
            item |= {"arguments": json.dumps(call[1])} | ({"namespace": space} if space else {})
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": 110}
        self.stream(
            {"type": "response.created", "response": {"id": self.id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": self.id, "usage": usage}},
        )

    def messages(self, body):
        tools = [each["name"] for each in body.get("tools", ())]
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        if call := self.server.decide(body["model"], tools, body["messages"]):
            block = {"type": "tool_use", "id": self.id, "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        message = {"id": self.id, "type": "message", "role": "assistant", "content": []}
        message |= {
            "model": body["model"],
            "usage": {"input_tokens": TOKENS_IN, "output_tokens": 0},
        }
        ending = {"stop_reason": "tool_use" if call else "end_turn"}
        self.stream(
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": {"output_tokens": TOKENS_OUT}},
            {"type": "message_stop"},
        )

    def gemini(self, body):
        declared = (each.get("functionDeclarations", ()) for each in body.get("tools", ()))
        tools = [each["name"] for group in declared for each in group]
        model = re.search(r"models/([^:]+)", self.path)[1]
        call = self.server.decide(model, tools, body["contents"])
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
        usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        answer = {"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": 110}}
        if "stream" in self.path:
            return self.stream(answer)
        return self.send("application/json", json.dumps(answer))
