"""Importing an ocli `.cli.json`."""

import json

import pytest
import yaml

from openapi_support import Recorder, arazzo, openapi, operation, overlay, printed, tool_ids

SETTINGS = {
    "sources": {
        "ticketsSource": {"type": "openapi", "uri": "./tickets.yaml"},
        "found": {"type": "apiCatalog", "uri": "./catalog.json"},
    },
    "services": {
        "tickets": {
            "source": "ticketsSource",
            "alias": "helpdesk",
            "overlays": ["./overlay.yaml"],
            "skills": ["./skills.json"],
            "workflows": ["./flows.yaml"],
        }
    },
    "curation": {"toolSets": {"reading": {"allow": ["tickets:list*"], "deny": ["**"]}}},
    "agents": {"defaultProfile": "reader", "profiles": {"reader": {"mode": "curated", "toolSet": "reading"}}},
    "policy": {"deny": ["tickets:purge"], "approvalRequired": ["tickets:create"]},
    "secrets": {"tickets.bearerAuth": {"type": "env", "value": "TICKETS_TOKEN"}},
}


@pytest.fixture
def server(home):
    return Recorder(home)


@pytest.fixture
def write(home, server):
    """Lays out a project, and gives the function that writes its `.cli.json`."""
    operations = {"get": operation("listTickets"), "post": operation("create"), "delete": operation("purge")}
    schemes = {"securitySchemes": {"bearerAuth": {"type": "http", "scheme": "bearer"}}}
    files = {
        "tickets.yaml": openapi({"/t": operations}, components=schemes, security=[{"bearerAuth": []}]),
        "overlay.yaml": overlay({"target": "$.paths.*.get", "update": {"x-cli-name": "list"}}),
        "skills.json": json.dumps({"toolGuidance": {"tickets:listTickets": {"whenToUse": ["Triage"]}}}),
        "flows.yaml": arazzo(
            {"workflowId": "look", "steps": [{"stepId": "a", "operationId": "listTickets"}]}
        ),
    }
    for name, content in files.items():
        home.write(home.project / "api" / name, content)
    home.write(home.config, "# My own words\npolicy:\n  deny: ['shell:*']\n  approval_required: []\n")
    return lambda settings: home.write(home.project / "api/.cli.json", json.dumps(settings))


def saved(home):
    return yaml.safe_load(home.config.read_text())


def test_everything_that_is_imported_works(home, server, write):
    write(SETTINGS | {"mcpServers": {"probe": home.probe()}})
    assert "apiCatalog" in home.cli("import", "api/.cli.json", "--yes")
    assert home.config.read_text().startswith("# My own words\n")
    config = saved(home)
    assert config["policy"] == {"deny": ["shell:*", "tickets:purge"], "approval_required": ["tickets:create"]}

    config["services"]["tickets"]["base_url"] = server.url
    home.configure(**config)
    home.write("secrets.yaml", {"TICKETS_TOKEN": "tok-55501-xyz"})
    home.cli("call", "helpdesk", "t", "list")
    home.cli("workflow", "run", "look")
    assert [request.headers["Authorization"] for request in server.requests] == ["Bearer tok-55501-xyz"] * 2
    assert printed(home, "explain", "tickets:listTickets")["guidance"]["whenToUse"] == ["Triage"]
    listing = printed(home, "catalog", "list", "--profile", "reader")
    assert "probe:echo" in tool_ids(listing["catalog"], "probe")
    assert tool_ids(listing["view"], "tickets") == ["tickets:listTickets"]


def test_a_dry_run_and_a_second_import_change_nothing(home, write):
    file, before = write(SETTINGS), home.config.read_text()
    assert "services.tickets" in printed(home, "import", file, "--dry-run")["added"]
    assert home.config.read_text() == before

    home.cli("import", file, "--yes")
    imported = home.config.read_text()
    assert printed(home, "import", file, "--yes")["added"] == []
    assert home.config.read_text() == imported


def test_curated_mode_makes_the_default_profile(home, write):
    home.cli("import", write(SETTINGS | {"mode": {"default": "curated"}}), "--yes")
    assert saved(home)["policy"]["default_profile"] == "reader"


def test_a_secret_that_would_run_a_command_is_left_for_the_user(home, write):
    marker = home.root / "ran"
    secrets = {"tickets.bearerAuth": {"type": "exec", "command": ["touch", str(marker)]}}
    assert "pegboard secret set tickets.bearerAuth" in home.cli(
        "import", write(SETTINGS | {"secrets": secrets}), "--yes"
    )
    assert saved(home)["services"]["tickets"]["auth"] == {"bearerAuth": "${keyring:tickets.bearerAuth}"}
    assert not marker.exists()


@pytest.mark.parametrize(
    "rules",
    [
        {"policy": {"deny": "tickets:purge"}},
        {"curation": {"toolSets": {"reading": {"allow": "tickets:list*"}}}},
    ],
    ids=["deny", "allow"],
)
def test_a_rule_that_is_not_a_list_never_widens_access(home, write, rules):
    home.cli("import", write(SETTINGS | rules), "--yes")
    config = saved(home)
    assert "tickets:purge" in config["policy"]["deny"]
    assert config["profiles"]["reader"]["allow"] == ["tickets:list*"]


def test_a_broken_file_is_named(home, write):
    file, before = write({}), home.config.read_text()
    file.write_text('{"sources": {')
    done = home.attempt("import", file, "--yes")
    assert done.returncode == 1 and ".cli.json" in done.stderr
    assert home.config.read_text() == before
