"""Hand a message to a process of its own, so that no endpoint can delay the agent."""

import os
import sys
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from tenter.files import private_folder, stamp
from tenter.hooks.notify.message import Message
from tenter.hooks.notify.targets import Target
from tenter.hooks.unseen import tell_later
from tenter.process.detach import module_command, start_detached
from tenter.project.project import Project

_FOLDER = "sending"  # in the project's state; it holds an empty file for each running delivery


class Delivery(Struct, frozen=True):
    message: Message
    targets: list[Target]
    state: str
    marker: str


def dispatch(message: Message, targets: list[Target], project: Project) -> None:
    """The addresses travel on stdin: any user can read a process's arguments."""
    marker = private_folder(project.state / _FOLDER) / os.urandom(8).hex()
    marker.touch(0o600)
    delivery = msgspec.json.encode(Delivery(message, targets, str(project.state), str(marker)))
    start_detached(module_command(__name__), env=project.env, stdin=delivery)


def wait_for_deliveries(project: Project) -> None:
    from tenter.hooks.notify.send import DEADLINE_SECONDS

    for marker in list((project.state / _FOLDER).glob("*")):
        while (made := stamp(marker)) and time.time() - made[0] / 1e9 < 2 * DEADLINE_SECONDS:
            time.sleep(0.05)
        marker.unlink(missing_ok=True)


def _deliver(delivery: Delivery) -> None:
    from tenter.hooks.notify.send import send_to_all

    try:
        results = send_to_all(delivery.message, delivery.targets, os.environ)
        for failure in filter(None, results.values()):
            tell_later(Path(delivery.state), f"{failure} Try `tenter notify --test`.")
    finally:
        Path(delivery.marker).unlink(missing_ok=True)


if __name__ == "__main__":
    _deliver(msgspec.json.decode(sys.stdin.buffer.read(), type=Delivery))
