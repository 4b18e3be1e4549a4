"""A real service, through its own description: Prometheus Alertmanager, on loopback and unclustered."""

import json
import os
import shutil
import subprocess

import httpx2
import psutil
import pytest

from openapi_support import arazzo, failure, printed, public_data
from support.waiting import until

PERIOD = {"startsAt": "2020-01-01T00:00:00Z", "endsAt": "2100-01-01T00:00:00Z"}
BY_ID = [{"name": "silenceID", "in": "path", "value": "$steps.mute.outputs.id"}]
MUTE_BRIEFLY = {
    "workflowId": "mute-briefly",
    "inputs": {"type": "object", "properties": {"alert": {"type": "string"}}, "required": ["alert"]},
    "steps": [
        {
            "stepId": "mute",
            "operationId": "postSilences",
            "requestBody": {
                "payload": {
                    "matchers": [{"name": "alertname", "value": "$inputs.alert", "isRegex": False}],
                    "createdBy": "workflow",
                    "comment": "Muting {$inputs.alert}",
                    **PERIOD,
                }
            },
            "outputs": {"id": "$response.body#/silenceID"},
        },
        {
            "stepId": "check",
            "operationId": "getSilence",
            "parameters": BY_ID,
            "successCriteria": [{"condition": "$response.body#/status/state == 'active'"}],
        },
        {"stepId": "unmute", "operationPath": "DELETE /silence/{silenceID}", "parameters": BY_ID},
    ],
    "outputs": {"id": "$steps.mute.outputs.id"},
}


@pytest.fixture(scope="module")
def alertmanager(shared_home):
    """A client that reads its state without Pegboard."""
    program = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
    if not program:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Prometheus Alertmanager is missing")
    settings = shared_home.write(
        "alertmanager.yml", {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
    )
    process = shared_home.spawn(
        program,
        f"--config.file={settings}",
        f"--storage.path={shared_home.root / 'alerts'}",
        "--web.listen-address=127.0.0.1:0",
        "--cluster.listen-address=",
        "--log.level=error",
        stdout=subprocess.DEVNULL,
    )

    def listening():
        assert process.poll() is None, "Alertmanager ended"
        return [
            each.laddr for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"
        ]

    ((host, port),) = until(listening)
    with httpx2.Client(base_url=f"http://{host}:{port}/api/v2", trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def config(shared_home, alertmanager):
    entry = {
        "openapi": str(public_data("openapi/alertmanager.yaml")),
        "alias": "am",
        "base_url": f"http://127.0.0.1:{alertmanager.base_url.port}",
        "workflows": [shared_home.write("mute.yaml", arazzo(MUTE_BRIEFLY)).name],
    }
    return {"services": {"alertmanager": entry}}


def test_a_script_raises_filters_and_silences_alerts(agent, alertmanager):
    assert agent.text("am.get_status()['cluster']['status']") == "disabled"
    alerts = [
        {"labels": {"alertname": name, "team": team}}
        for name, team in [("Disk", "a & b"), ("Disk", "c"), ("Load", "a & b")]
    ]
    matchers = [{"name": "alertname", "value": "Disk", "isRegex": False}]
    found, silence = agent.value(f"""
am.post_alerts(body={alerts})
found = am.get_alerts(filter=['alertname="Disk"', 'team="a & b"'])
silence = am.post_silences(matchers={matchers}, created_by="script", comment="Known", **{PERIOD})
[[alert["labels"] for alert in found], silence["silenceID"]]
""")
    assert found == [alerts[0]["labels"]]
    assert alertmanager.get(f"/silence/{silence}").json()["createdBy"] == "script"
    assert agent.value("[each['labels'] for each in am.get_alerts(silenced=False)]") == [alerts[2]["labels"]]

    agent.text(f"am.delete_silence(silence_id={silence!r})")
    assert alertmanager.get(f"/silence/{silence}").json()["status"]["state"] == "expired"


def test_its_errors_keep_their_status_and_words(agent, alertmanager):
    direct = alertmanager.get("/alerts", params={"filter": "{{"})
    assert failure(agent, "am.get_alerts(filter=['{{'])")["details"] == {"status": 400, "body": direct.json()}


@pytest.mark.parametrize("way", ["run", "command"])
def test_a_workflow_mutes_and_unmutes(agent, shared_home, alertmanager, way):
    if way == "run":
        result = agent.value("ot.workflow(name='mute-briefly', inputs={'alert': 'Fan'})")
    else:
        result = printed(shared_home, "workflow", "run", "mute-briefly", "--input", "alert=Fan")
    silence = alertmanager.get(f"/silence/{result['outputs']['id']}").json()
    assert (silence["comment"], silence["status"]["state"]) == ("Muting Fan", "expired")


def test_the_command_line_calls_it(agent, shared_home):
    receivers = json.loads(shared_home.cli("call", "am", "receiver", "get-receivers"))
    assert [each["name"] for each in receivers] == ["nobody"]
