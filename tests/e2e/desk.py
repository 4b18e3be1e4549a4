"""A small OpenAPI service on loopback that keeps the requests it gets."""

import json

from helpers import QuietHandler, serve_on_loopback

TICKET = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
STATUS = {"name": "status", "in": "query", "schema": {"type": "string"}}
BODY = {"content": {"application/json": {"schema": {"type": "object"}}}}


def operation(name, summary, **keys):
    return {"operationId": name, "summary": summary, "responses": {"200": {"description": "Done"}}} | keys


class Desk:
    """Answers each request with the request, and with 404 for the ticket `absent`."""

    def __init__(self, home):
        self._home, self.requests = home, []
        self.url = serve_on_loopback(home, type("Handler", (Handler,), {"requests": self.requests}))
        self.describe()

    def describe(self, purge_summary="Purge every ticket"):
        paths = {
            "/tickets": {
                "get": operation("listTickets", "List tickets", parameters=[STATUS], tags=["tickets"]),
                "post": operation("createTicket", "Create a ticket", requestBody=BODY, tags=["tickets"]),
                "delete": operation(
                    "purgeTickets", purge_summary, tags=["tickets"], **{"x-cli-name": "purge"}
                ),
            },
            "/tickets/{id}": {"get": operation("getTicket", "Get a ticket", parameters=[TICKET])},
        }
        description = {"openapi": "3.0.3", "info": {"title": "Desk", "version": "1"}, "paths": paths}
        self._home.write("desk.json", json.dumps(description))

    def entry(self, **workflows):
        """Its config entry. Each workflow is one step, given by what binds it."""
        entry = {"openapi": "desk.json", "alias": "helpdesk", "base_url": self.url}
        if not workflows:
            return entry
        document = {
            "arazzo": "1.0.0",
            "info": {"title": "Flows", "version": "1"},
            "sourceDescriptions": [{"name": "desk", "url": "desk.json", "type": "openapi"}],
            "workflows": [
                {"workflowId": name, "steps": [{"stepId": "only", **step}]}
                for name, step in workflows.items()
            ],
        }
        return entry | {"workflows": [str(self._home.write("flows.arazzo.yaml", document))]}


class Handler(QuietHandler):
    requests: list[str]

    def echo(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.requests.append(f"{self.command} {self.path}")
        reply = {"request": f"{self.command} {self.path}", "sent": json.loads(body or "null")}
        status = 404 if self.path.endswith("/absent") else 200
        self.answer(status, json.dumps(reply).encode(), {"Content-Type": "application/json"})

    do_GET = do_HEAD = do_POST = do_DELETE = echo  # noqa: N815
