import os
from pathlib import Path

from tests.hooks.checks.agent import uses
from tests.support.tools import system_tool

WORKSPACE = {
    ".gitignore": "Cargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
    "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "shop/src/lib.rs": "pub mod tax;\n\npub fn old() -> u8 {\n    return 1;\n}\n",
    "shop/src/tax.rs": "pub fn rate( )->u8{1}\n",
}


def test_rustfmt_keeps_to_one_file_and_clippy_to_new_findings(agent, box):
    system_tool("cargo-clippy", "--version")
    box.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    agent.start(uses("rustfmt", "clippy"), WORKSPACE)
    agent.edit("shop/src/lib.rs", "pub fn", "pub async fn new(a:bool)->bool{a==true}\n\npub fn")
    assert "pub async fn new(a: bool) -> bool {\n    a == true\n}" in box.read("shop/src/lib.rs")
    assert box.read("shop/src/tax.rs") == WORKSPACE["shop/src/tax.rs"]
    reason = agent.stop().reason
    assert "shop/src/lib.rs:4: clippy::bool_comparison" in reason
    assert "needless_return" not in reason
    assert not (box.root / "target").exists()
