"""File contents, stored as git stores loose blobs, without starting git."""

import hashlib
import os
import zlib
from pathlib import Path

from tenter.files import private_folder, write_atomic


class Objects:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, blob: str) -> Path:
        return self.folder / blob[:2] / blob[2:]

    def has(self, blob: str) -> bool:
        return os.path.exists(self.path(blob))

    def put(self, content: bytes, algorithm: str) -> str:
        stored = b"blob %d\0" % len(content) + content
        blob = hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest()
        path = self.path(blob)
        try:
            os.utime(path)  # pruning spares what was used lately
        except FileNotFoundError:
            private_folder(path.parent)
            write_atomic(path, zlib.compress(stored, 1), mode=0o600)
        return blob

    def get(self, blob: str) -> bytes | None:
        try:
            return zlib.decompress(self.path(blob).read_bytes()).partition(b"\0")[2]
        except (FileNotFoundError, zlib.error):
            return None
