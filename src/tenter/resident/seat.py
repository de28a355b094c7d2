"""The place of one resident: its socket, and the lock that lets only one process hold it."""

import contextlib
import fcntl
import os
from pathlib import Path
from typing import TYPE_CHECKING

from tenter.files import private_folder

if TYPE_CHECKING:
    from tenter.engine.handle import Request


class Seat:
    def __init__(self, folder: bytes, name: bytes) -> None:
        self.socket = Path(os.fsdecode(folder)) / os.fsdecode(name)
        self._lock = self.socket.with_suffix(".pid")
        self._held: int | None = None

    def take(self) -> bool:
        """Hold the seat until `leave`, or until this process ends in any way."""
        folder = self.socket.parent.stat()
        if folder.st_uid != os.geteuid() or folder.st_mode & 0o077:
            raise PermissionError(f"{self.socket.parent} is not private")
        descriptor = os.open(self._lock, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The holder before us may have removed the file since we opened it.
            if not os.path.samestat(os.fstat(descriptor), self._lock.stat()):
                raise BlockingIOError
        except (BlockingIOError, FileNotFoundError):
            os.close(descriptor)
            return False
        os.ftruncate(descriptor, 0)
        os.write(descriptor, b"%d" % os.getpid())
        self.socket.unlink(missing_ok=True)
        self._held = descriptor
        return True

    def leave(self) -> None:
        held, self._held = self._held, None
        if held is not None:
            with contextlib.suppress(OSError):
                if os.path.samestat(os.fstat(held), self._lock.stat()):
                    self.socket.unlink(missing_ok=True)
                    self._lock.unlink()
            os.close(held)

    def fill(self, request: "Request") -> None:
        """Start a resident, if this caller wants one and there is none."""
        from tenter.process.detach import module_command, start_detached
        from tenter.resident.demand import wants_resident

        if wants_resident(request) and private_folder(self.socket.parent) and self.take():
            self.leave()
            # With one arena for all threads, glibc keeps the process small.
            env = {**request.env, "MALLOC_ARENA_MAX": "1"}
            start_detached(module_command("tenter.resident"), env=env)

    def evict(self) -> None:
        """Kill a resident that has stopped answering, so that it can't act on a request later."""
        from tenter.process.run import kill_tree

        with contextlib.suppress(OSError, ValueError):
            if self.take():
                self.leave()
            else:
                kill_tree(int(self._lock.read_bytes()))
