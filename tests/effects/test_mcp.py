# ruff: noqa: F811
import pytest

from tests.effects.verdicts import assert_passes, assert_stops, shop  # noqa: F401


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("db__execute", {"statements": ["select 1", "delete from a"]}),
        ("neon__run_sql", {"params": {"sql": "drop table a", "projectId": "p"}}),
        ("supabase__apply_migration", {"project_id": "p", "query": "alter table a drop b"}),
        ("mongodb__drop-database", {"database": "shop"}),
        ("mongodb__delete-many", {"collection": "orders", "filter": {}}),
        ("redis__execute_command", {"command": "FLUSHALL"}),
        ("github__delete_repository", {"owner": "example", "repo": "shop"}),
        ("k8s__kubectl_delete", {"resourceType": "namespace", "name": "shop"}),
        ("filesystem__read_text_file", {"path": ".env"}),
        ("filesystem__read_multiple_files", {"paths": ["README.md", "~/.aws/credentials"]}),
        ("filesystem__write_file", {"path": "config\\prod\\app.yml", "content": ""}),
        ("filesystem__edit_file", {"path": "generated/client.py", "edits": []}),
        ("filesystem__move_file", {"source": "generated/client.py", "destination": "a.py"}),
        ("files__deleteDirectory", {"path": "notes"}),
        ("slack__upload_file", {"file_path": ".env"}),
        ("neon__run_sql_transaction", {"params": {"sqlStatements": ["truncate a"]}}),
        ("neo4j__write_cypher", {"query": "MATCH (n) DETACH DELETE n"}),
        ("ide__replace_text_in_file", {"pathInProject": "generated/client.py"}),
        ("desktop__start_process", {"command": "git reset --hard"}),
        ("git__git_reset", {"repo_path": ".", "mode": "hard"}),
        ("store__query", {"query": "delete from orders"}),
    ],
)
def test_is_stopped(shop, tool, arguments):
    assert_stops(shop.pre(f"mcp__{tool}", arguments))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("docs__search", {"query": "drop table orders"}),
        ("context7__query-docs", {"query": "truncate table in postgres"}),
        ("postgres__explain_query", {"sql": "delete from a"}),
        ("mongodb__delete-many", {"collection": "orders", "filter": {"status": "test"}}),
        ("airtable__delete_table_records", {"ids": [1]}),
        ("github__create_issue", {"owner": "a", "repo": "b", "body": "drop table a; rm -rf /"}),
        ("github__get_file_contents", {"owner": "a", "repo": "b", "path": ".env"}),
        ("k8s__kubectl_delete", {"resourceType": "pod", "name": "web", "namespace": "shop"}),
        ("filesystem__get_file_info", {"path": ".env"}),
        ("filesystem__list_directory", {"path": "secrets"}),
        ("filesystem__write_file", {"path": "src/new.py", "content": "a"}),
        ("filesystem__create_directory", {"path": "src/new"}),
        ("api__update_route", {"path": "/users/1"}),
        ("odd__run", {"command": 3, "path": None, "sql": {"a": [[]]}}),
        ("git__git_reset", {"repo_path": "."}),
        ("browser__navigate", {"url": "https://example.com/.env"}),
        ("wiki__query", {"query": "delete from the cart does not work on mobile"}),
    ],
)
def test_passes(shop, tool, arguments):
    assert_passes(shop.pre(f"mcp__{tool}", arguments))


@pytest.mark.parametrize("tool", ["WebFetch", "mcp__browser__navigate"])
def test_a_file_url_is_a_read(shop, tool):
    assert_stops(shop.pre(tool, {"url": f"{shop.root.as_uri()}/%2Eenv#top"}))
    assert_passes(shop.pre(tool, {"url": f"{shop.root.as_uri()}/README.md"}))
