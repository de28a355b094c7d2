"""Become the resident, unless another process has won the race."""

import os

from tenter import relay
from tenter.resident.freshness import LoadedCode
from tenter.resident.seat import Seat


def main() -> None:
    place = relay.address(dict(os.environb))
    if place and (seat := Seat(*place)).take():
        try:
            code = LoadedCode()
            from tenter.resident.server import Server

            Server(seat, code).serve()
        finally:
            seat.leave()
            os._exit(0)  # without waiting for the threads of abandoned requests


if __name__ == "__main__":
    main()
