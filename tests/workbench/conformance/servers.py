"""An HTTP server and, run as a script, an MCP server. Each answers whatever it is asked to."""

import contextlib
import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class _Answer(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = dict(parse_qsl(urlsplit(self.path).query))
        time.sleep(float(asked.get("sleep", 0)))
        body = asked.get("body", "").replace("HEADER", self.headers.get("X-Probe", ""))
        data = body.replace("TOOL", payload.get("tool_name", "")).encode()
        with contextlib.suppress(OSError):
            self.send_response(int(asked.get("status", 200)))
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def http_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _mcp_result(method, params):
    if method == "initialize":
        about = {"name": "echo", "version": "1"}
        version = params["protocolVersion"]
        return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [{"name": "echo", "inputSchema": {"type": "object"}}]}
    if method == "tools/call":
        asked = params["arguments"]
        time.sleep(asked.get("sleep", 0))
        content = [{"type": "text", "text": asked.get("text", "")}]
        return {"content": content, "isError": asked.get("error", False)}
    return None


if __name__ == "__main__":
    for request in filter(lambda message: "id" in message, map(json.loads, sys.stdin)):
        result = _mcp_result(request["method"], request.get("params"))
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
