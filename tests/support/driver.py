"""Drive the real Claude Code client through a scripted conversation, offline.

The client talks to a scripted Messages API on loopback, with a dummy key, a scratch home and an
otherwise empty environment. It really runs the scripted tool calls and the project's hooks, so
script only calls that are harmless inside the scratch project if a hook fails to stop them.

A step is one turn of the model: {"tool": "Bash", "input": {...}}, {"tools": [...]} for parallel
calls, {"say": "text"} or {"error": 400}.
"""

from __future__ import annotations

import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Run:
    """What one scripted conversation showed."""

    shown: list[list[Json]] = field(default_factory=list)  # new messages, per model turn
    at: list[float] = field(default_factory=list)  # when each turn was requested, seconds
    side_requests: list[Json] = field(default_factory=list)  # prompt hooks and the like
    stream: list[Json] = field(default_factory=list)  # the client's own stream-json output
    stderr: str = ""
    exit_code: int = 0


def _blocks(step: Json, turn: int) -> list[Json]:
    if "say" in step:
        return [{"type": "text", "text": step["say"]}]
    return [
        {"type": "tool_use", "id": f"toolu_{turn}_{n}", "name": c["tool"], "input": c["input"]}
        for n, c in enumerate(step.get("tools", [step]))
    ]


def _events(message: Json) -> Iterator[Json]:
    """The message as the Messages API streams it."""
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": message["stop_reason"]}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}


def _since_last_reply(messages: list[Json]) -> list[Json]:
    replies = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
    return messages[replies[-1] + 1 :] if replies else messages


def serve(steps: Sequence[Json], run: Run, side_reply: str) -> ThreadingHTTPServer:
    """Start the scripted API. A request that offers no Bash tool gets `side_reply`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count_tokens" in self.path:
                return self._send(200, "application/json", '{"input_tokens": 1}')
            turn = len(run.shown)
            if any(tool.get("name") == "Bash" for tool in request.get("tools", [])):
                run.at.append(time.monotonic())
                run.shown.append(_since_last_reply(request["messages"]))
                step = steps[turn] if turn < len(steps) else {"say": "Done."}
            else:
                run.side_requests.append(request)
                step = {"say": side_reply}
            if "error" in step:
                error = {"type": "invalid_request_error", "message": "scripted failure"}
                body = json.dumps({"type": "error", "error": error})
                return self._send(step["error"], "application/json", body)
            message = {
                "id": f"msg_{turn}_{len(run.side_requests)}",
                "type": "message",
                "role": "assistant",
                "model": request["model"],
                "content": _blocks(step, turn),
                "stop_reason": "end_turn" if "say" in step else "tool_use",
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
            if not request.get("stream"):
                return self._send(200, "application/json", json.dumps(message))
            lines = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(message))
            return self._send(200, "text/event-stream", "".join(lines))

        def _send(self, status: int, kind: str, body: str) -> None:
            data = body.encode()
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def client_env(home: Path, port: int) -> dict[str, str]:
    """Everything that the client gets from the environment."""
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        "XDG_RUNTIME_DIR": str(home / "tmp"),
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "ANTHROPIC_API_KEY": "dummy-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def drive(
    client: Path,
    project: Path,
    home: Path,
    steps: Sequence[Json],
    *,
    prompt: str = "Go ahead.",
    args: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    side_reply: str = '{"ok": true}',
    timeout: float = 120,
) -> Run:
    """Run one conversation in `project`. Tools are pre-approved, so only hooks stop them."""
    run = Run()
    server = serve(steps, run, side_reply)
    (home / "tmp").mkdir(mode=0o700, parents=True, exist_ok=True)
    command = [str(client), "-p", prompt, "--output-format", "stream-json", "--verbose"]
    command += ["--include-hook-events", "--permission-mode", "acceptEdits"]
    command += ["--allowedTools", "Bash Read Edit Write NotebookEdit Grep Glob", *args]
    try:
        done = subprocess.run(
            command,
            cwd=project,
            env={**client_env(home, server.server_port), **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
    finally:
        server.shutdown()
    run.stream = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    run.stderr, run.exit_code = done.stderr, done.returncode
    return run
