"""Serve relays, each in a thread, for as long as the client lives and the code is current."""

import contextlib
import gc
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

import psutil

from tenter import relay
from tenter.engine.handle import handle
from tenter.hooks.registry import ALL_HOOKS
from tenter.process import workers
from tenter.process.run import kill_running
from tenter.project.project import open_project
from tenter.protocol.tools import BashInput
from tenter.resident.caller import Abandoned, Caller
from tenter.resident.demand import client_pid, wants_resident
from tenter.resident.freshness import LoadedCode
from tenter.resident.seat import Seat

IDLE_SECONDS_WITH_CLIENT = 30 * 60
IDLE_SECONDS_ALONE = 20
_PULSE_SECONDS = relay.PATIENCE_SECONDS / 5
_SPARE_THREADS = 2


class Server:
    def __init__(self, seat: Seat, code: LoadedCode) -> None:
        self._seat = seat
        self._code = code
        pid = client_pid(os.environ)
        self._client = psutil.Process(pid) if pid else None
        self._listener = socket.socket(socket.AF_UNIX)
        self._callers: set[Caller] = set()
        self._waiting_threads = 0
        self._changing = threading.Lock()
        self._last_call = time.monotonic()
        self._retired = threading.Event()

    def serve(self) -> None:
        _warm_up()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        os.chdir(self._seat.socket.parent)
        self._listener.bind(self._seat.socket.name)
        self._listener.listen(128)
        os.chdir("/")
        workers.enable()
        self._add_thread()
        try:
            self._watch()
        finally:
            self._retire()
            kill_running()
            workers.shutdown()

    def _watch(self) -> None:
        while self._client_lives():
            callers = list(self._callers)
            still_waiting = [caller.pulse() for caller in callers]
            if callers and not any(still_waiting):
                kill_running()  # the user interrupted, and nobody wants the result
            if self._retired.is_set():
                if not callers:
                    return
                time.sleep(_PULSE_SECONDS / 10)
            elif not callers and self._is_unwanted():
                self._retire()
            else:
                self._retired.wait(_PULSE_SECONDS)

    def _client_lives(self) -> bool:
        try:
            client = self._client
            return not client or (client.is_running() and client.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False

    def _is_unwanted(self) -> bool:
        limit = IDLE_SECONDS_WITH_CLIENT if self._client else IDLE_SECONDS_ALONE
        return time.monotonic() - self._last_call > limit or not self._seat.socket.exists()

    def _retire(self) -> None:
        """Make way for a successor at once; calls in progress are still answered."""
        with self._changing:
            self._seat.leave()
        self._retired.set()

    def _add_thread(self) -> None:
        self._waiting_threads += 1
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        """One thread is always free to accept, so that a slow check delays no other call."""
        while True:
            caller = Caller(self._listener.accept()[0])
            with self._changing:
                self._callers.add(caller)
                self._waiting_threads -= 1
                if not self._waiting_threads:
                    self._add_thread()
            try:
                with contextlib.suppress(Abandoned, OSError, EOFError, ValueError):
                    self._answer(caller)
            finally:
                self._callers.discard(caller)
                caller.close()
            self._last_call = time.monotonic()
            with self._changing:
                if self._waiting_threads >= _SPARE_THREADS:
                    return
                self._waiting_threads += 1

    def _answer(self, caller: Caller) -> None:
        request = caller.receive()
        if self._retired.is_set() or self._code.is_stale():
            self._retire()
            return
        caller.respond(handle(request))
        self._callers.discard(caller)
        if not wants_resident(request):
            self._retire()


def _warm_up() -> None:
    """Load what nearly every session needs, before taking any call."""
    from tenter.effects.calls import effects_of

    for hook in ALL_HOOKS:
        if hook.is_configured is None:
            hook.load()
    nowhere = Path("/")
    effects_of(BashInput("git status | cat"), nowhere, open_project(nowhere, os.environ))
    gc.freeze()
