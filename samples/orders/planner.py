"""A returns planner: an A2A 1.0 agent that calls check_stock through Reachflow's gateway."""

import argparse
import json
import os
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

MAX_REQUEST_BYTES = 1 << 20
TIMEOUT_SECONDS = 60

CONTRACT = {
    "input": {"sku": "string", "quantity": "integer"},
    "output": {
        "action": {"type": "string", "enum": ["replace", "refund"]},
        "warehouse": "string?",
        "checked_with": "string",
    },
    "read_only": True,
}


class Rejected(Exception):
    """The input is the caller's mistake, so a repeat would not help."""


class Reachflow:
    """One namespace of a Reachflow server."""

    def __init__(self, server, namespace, token):
        self.api = f"{server.rstrip('/')}/api/v1/namespaces/{quote(namespace)}"
        self.gateway = f"{server.rstrip('/')}/a2a/{quote(namespace)}/skills"
        self.headers = {"Content-Type": "application/json", "A2A-Version": "1.0"}
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def request(self, url, body=None):
        data = None if body is None else json.dumps(body).encode()
        try:
            with urlopen(Request(url, data, self.headers), timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)
        except HTTPError as refusal:
            raise OSError(f"{url} answered {refusal.code}: {refusal.read(2000).decode(errors='replace')}") from None

    def versions(self, skill):
        """Returns the versions of a skill that have an instance which is not draining."""
        return {
            version["version"]
            for version in self.request(f"{self.api}/skills/{quote(skill)}")["versions"]
            if any(instance["state"] != "draining" for instance in version["instances"])
        }

    def call(self, skill, data, call_token):
        """Calls SKILL@VERSION, and passes on the token that ties the call to the planner's run."""
        message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [{"data": data}]}
        if call_token:
            message["metadata"] = {"callToken": call_token}
        rpc = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
        answer = self.request(f"{self.gateway}/{quote(skill)}", rpc)
        if "error" in answer:
            raise OSError(f"the gateway refused {skill}: {answer['error']['message']}")
        task = answer["result"]["task"]
        if task["status"]["state"] == "TASK_STATE_COMPLETED":
            return data_of(part for artifact in task["artifacts"] for part in artifact["parts"])
        parts = task["status"].get("message", {}).get("parts", [])
        why = f"{skill} failed: " + " ".join(part["text"] for part in parts if "text" in part)
        error = data_of(parts)
        if error.get("type") == "invalid_input" or error.get("code") == "rejected":
            raise Rejected(why)
        raise OSError(why)


def data_of(parts):
    return next((part["data"] for part in parts if isinstance(part.get("data"), dict)), {})


def plan_return(reachflow, item, call_token):
    sku, quantity = item.get("sku"), item.get("quantity")
    if not isinstance(sku, str) or type(quantity) is not int or quantity < 1:
        raise Rejected("a return needs a sku, and a quantity of at least 1")
    if "v2" in reachflow.versions("check_stock"):
        warehouses = reachflow.call("check_stock@v2", {"sku": sku, "quantity": quantity}, call_token)["warehouses"]
        plan = {"action": "replace", "warehouse": warehouses[0]} if warehouses else {"action": "refund"}
        return {**plan, "checked_with": "v2"}
    # v1 vouches for one unit only.
    in_stock = reachflow.call("check_stock@v1", {"sku": sku}, call_token)["in_stock"]
    return {"action": "replace" if in_stock and quantity == 1 else "refund", "checked_with": "v1"}


def perform(reachflow, message):
    """Returns the task for a message, already ended."""
    task = {"id": str(uuid.uuid4()), "contextId": message.get("contextId") or str(uuid.uuid4())}
    try:
        plan = plan_return(reachflow, data_of(message["parts"]), message.get("metadata", {}).get("callToken"))
    except (Rejected, OSError) as failure:
        state = "TASK_STATE_REJECTED" if isinstance(failure, Rejected) else "TASK_STATE_FAILED"
        words = {"messageId": str(uuid.uuid4()), "role": "ROLE_AGENT", "parts": [{"text": str(failure)}]}
        return {**task, "status": {"state": state, "message": words}}
    artifact = {"artifactId": "plan", "parts": [{"data": plan}]}
    return {**task, "status": {"state": "TASK_STATE_COMPLETED"}, "artifacts": [artifact]}


def card(url):
    description = "Plans a return: a replacement if the item is in stock, or else a refund."
    return {
        "name": "returns-planner",
        "description": description,
        "version": "1",
        "supportedInterfaces": [{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "defaultInputModes": ["application/json"],
        "defaultOutputModes": ["application/json"],
        "skills": [{"id": "plan_return", "name": "Plan a return", "description": description, "tags": ["returns"]}],
        "capabilities": {
            "extensions": [{"uri": "urn:reachflow:contracts:v1", "params": {"skills": {"plan_return": CONTRACT}}}]
        },
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/.well-known/agent-card.json":
            return self.send_error(404)
        self.send_json(card(self.server.url))

    def do_POST(self):
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            return self.send_error(413, "A request needs a Content-Length of up to 1 MiB")
        answer = {"jsonrpc": "2.0", "id": None}
        try:
            rpc = json.loads(self.rfile.read(int(length)))
            answer["id"] = rpc.get("id")
            if rpc["method"] == "SendMessage":
                answer["result"] = {"task": perform(self.server.reachflow, rpc["params"]["message"])}
            elif rpc["method"] in ("GetTask", "CancelTask"):
                answer["error"] = {"code": -32001, "message": "Task not found: this agent keeps no tasks"}
            else:
                answer["error"] = {"code": -32601, "message": "Method not found"}
        except (ValueError, KeyError, TypeError, AttributeError) as wrong:
            answer["error"] = {"code": -32600, "message": f"Invalid request: {wrong!r}"}
        self.send_json(answer)

    def send_json(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, *_):
        """Keeps the registry's probes from filling the terminal."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="http://127.0.0.1:7800", help="the Reachflow server")
    parser.add_argument("--namespace", default="default", help="the namespace to call in")
    parser.add_argument("--port", type=int, default=9010, help="the port to serve on, at 127.0.0.1")
    args = parser.parse_args()
    with ThreadingHTTPServer(("127.0.0.1", args.port), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.reachflow = Reachflow(args.server, args.namespace, os.environ.get("REACHFLOW_TOKEN"))
        print(server.url, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    except OSError as failure:
        sys.exit(f"planner: {failure}")
