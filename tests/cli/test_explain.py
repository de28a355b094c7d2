import json


def test_effects_verdict_and_rule(box):
    box.commit()
    box.write({"notes/a.md": "x"})
    lines = box.tenter("explain", "sudo rm -rf notes").stdout.splitlines()
    assert "  delete   notes" in lines
    assert "Verdict: deny" in lines
    assert "Rule: unsaved-files" in lines
    assert box.read("notes/a.md") == "x"
    assert "No refused call" in box.tenter("allow").stderr


def test_json_and_a_teams_rule(box):
    box.commit({"tenter.toml": '[[rule]]\nname = "use-uv"\ncommand = "pip install *"\nsay = "No."'})
    said = json.loads(box.tenter("explain", "--json", "pip install x").stdout)
    assert (said["verdict"], said["rule"]) == ("deny", "use-uv")
    assert json.loads(box.tenter("explain", "--json", "--", "ls", "-l").stdout)["verdict"] == "pass"


def test_powershell(box):
    assert "secret-read" in box.tenter("explain", "--powershell", "Get-Content .env").stdout


def test_credentials_and_control_characters_stay_off_the_screen(box):
    box.write({".env": "API_TOKEN=tok-8f3a91c2\n"})
    said = box.tenter("explain", "source .env; ./app $API_TOKEN $'\\e[2J'").stdout
    assert "./app" in said
    assert "tok-8f3a91c2" not in said
    assert "\x1b" not in said
