"""Each URL is in the form that its service hands out. Every request ends on loopback."""

import json
import os

import pytest

from tenter.hooks.notify.desktop import local_command
from tenter.hooks.notify.message import compose

TITLE = "web shop (main): done"
TEXT = "This is a test"


def try_target(box, to):
    box.commit({"tenter.toml": f'[[notify]]\nto = "{to}"'})
    return box.tenter("notify", "--test")


def request_for(box, services, url):
    done = try_target(box, f"https://{url}")
    assert done.returncode == 0, done.stdout + done.stderr
    [request] = services.received
    assert request.content_type.startswith("application/json")
    assert "apprise" not in json.dumps(request.body).lower().replace('"source": "apprise"', "")
    return request


def test_slack(box, services):
    url = "hooks.slack.com/services/T0000AAAA/B0000BBBB/" + "dummy0" * 4
    request = request_for(box, services, url)
    [attachment] = request.body["attachments"]
    assert (request.url, attachment["title"]) == (url, TITLE)
    assert TEXT in attachment["text"]


@pytest.mark.parametrize("api", ["api", "api/v10"])
def test_discord(box, services, api):
    path = "webhooks/123456789012345678/dummy_token-4821"
    request = request_for(box, services, f"discord.com/{api}/{path}")
    assert request.url == f"discord.com/api/{path}"
    assert request.body["content"].startswith(f"{TITLE}\r\n{TEXT}")


def test_a_discord_thread_is_kept(box, services):
    url = "discord.com/api/webhooks/123456789012345678/dummy_token-4821?thread_id=987654321"
    assert request_for(box, services, url).url == url


@pytest.mark.parametrize(
    ("host", "start"),
    [
        ("prod-12.westus.logic.azure.com", ""),
        ("default0a.1b.environment.api.powerplatform.com", "/powerautomate/automations/direct"),
    ],
)
def test_teams(box, services, host, start):
    path = f"{start}/workflows/abc123/triggers/manual/paths/invoke?api-version=2016-06-01"
    query = "&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=dummy_4821"
    request = request_for(box, services, f"{host}:443{path}{query}")
    [card] = request.body["attachments"]
    assert (request.url, request.body["type"]) == (host + path + query, "message")
    assert card["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert card["content"]["type"] == "AdaptiveCard"
    assert card["content"]["body"][0]["text"] == TITLE


def test_pagerduty(box, services):
    services.status, key = 202, "d0" * 16
    request = request_for(box, services, f"events.pagerduty.com/integration/{key}/enqueue")
    assert request.url == "events.pagerduty.com/v2/enqueue"
    assert (request.body["routing_key"], request.body["event_action"]) == (key, "trigger")
    payload = request.body["payload"]
    assert payload["summary"].startswith(TITLE)
    assert payload["source"]
    assert payload["severity"] in ("critical", "error", "warning", "info")


def test_ntfy(box, services):
    request = request_for(box, services, "ntfy.sh/dummy-topic")
    assert (request.url, request.body["topic"]) == ("ntfy.sh/", "dummy-topic")
    assert request.body["title"] == TITLE


def test_a_plain_webhook_keeps_its_query(box, channel):
    assert try_target(box, f"{channel.url}/in?key=a%2Fb&x=1").returncode == 0
    [request] = channel.received
    assert request.url.endswith("/in?key=a%2Fb&x=1")
    assert request.body["text"].startswith(f"{TITLE}\n{TEXT}")
    assert (request.body["project"], request.body["branch"]) == ("web shop", "main")


@pytest.mark.parametrize(("scheme", "status"), [("http", 302), ("json", 403)])
def test_a_refusal_is_named_without_the_url(box, channel, scheme, status):
    channel.status = status
    done = try_target(box, f"{scheme}://127.0.0.1:{channel.server_port}/dummy-4821")
    assert done.returncode == 1
    assert f"HTTP {status}" in done.stdout
    assert "dummy-4821" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("to", "said"), [("nosuch://dummy-4821", "does not accept"), ("dummy-4821", "must be a URL")]
)
def test_a_wrong_target_is_named(box, to, said):
    done = try_target(box, to)
    assert (done.returncode, said in done.stdout) == (1, True)
    assert "dummy-4821" not in done.stdout + done.stderr


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_the_desktop_program_is_started(box):
    for name in ("notify-send", "osascript"):
        box.write({f"bin/{name}": '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/shown"\n'})
        (box.root / "bin" / name).chmod(0o755)
    box.env["PATH"] = f"{box.root / 'bin'}:{box.env['PATH']}"
    assert try_target(box, "Desktop").returncode == 0
    assert f"\n--\n{TITLE}\n{TEXT}" in (box.home / "shown").read_text()


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_text_is_never_part_of_a_script(box, platform):
    text = '-e "; do shell script "x" $(x)'
    command = local_command("desktop", compose("done", text, 3725, box.project()), platform)
    expected = [] if platform == "win32" else ["web shop: done after 1 h 2 min", text]
    assert command[len(command) - len(expected) :] == expected
    assert not any("shell script" in word for word in command[: len(command) - len(expected)])
