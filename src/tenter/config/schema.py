"""The JSON Schema of `tenter.toml`, for editors."""

import json

import msgspec

from tenter.config.model import Config


def schema_text() -> str:
    schema = msgspec.json.schema(Config)
    return json.dumps(
        {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2
    )
