"""The documents shown in docs/services.md work together as the page says."""

import re

import yaml

from openapi_support import Recorder, Reply, body, openapi, operation, printed, record, tool_ids
from support.paths import ROOT


def test_the_examples(home):
    page = (ROOT / "docs/services.md").read_text()
    config, credentials, overlay, skills, flows = re.findall(r"```(?:yaml|json)\n(.*?)```", page, re.DOTALL)
    operations = {
        "get": operation("listTickets"),
        "post": operation("createTicket", requestBody=body(record(title="string"))),
        "delete": operation("purge"),
    }
    schemes = {"securitySchemes": {"basicAuth": {"type": "http", "scheme": "basic"}}}
    home.write("tickets.yaml", openapi({"/tickets": operations}, components=schemes))
    for name, text in {"overlay.yaml": overlay, "skills.json": skills, "flows.arazzo.yaml": flows}.items():
        home.write(name, text)
    home.write("secrets.yaml", {f"TICKETS_{name}": "sesame" for name in ("TOKEN", "PASSWORD", "SECRET")})
    home.cli("secret", "set", "tickets", stdin="sesame")
    server = Recorder(home)
    first, second = (yaml.safe_load(text)["services"]["tickets"] for text in (config, credentials))
    home.configure(services={"tickets": first | second | {"base_url": server.url}})

    catalog = printed(home, "catalog", "list")["catalog"]
    assert tool_ids(catalog, "tickets") == ["tickets:createTicket", "tickets:listTickets"]
    assert "Triaging the backlog" in home.cli("explain", "helpdesk.list_tickets")
    server.will_answer(Reply({"id": 7}, 201))
    assert printed(home, "workflow", "run", "open-ticket", "--input", "title=Leak")["outputs"] == {"id": 7}
    assert (server.only.json, server.only.headers["Authorization"]) == (
        {"title": "Leak"},
        "Basic YW5uOnNlc2FtZQ==",
    )
