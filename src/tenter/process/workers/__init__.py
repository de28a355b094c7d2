"""Tools that are slow to start, kept running between calls while a resident process exists."""

from tenter.process.workers.pool import enable, is_enabled, lease, shutdown
from tenter.process.workers.worker import Launch, Worker, WorkerError, WorkerTimeoutError

__all__ = [
    "Launch",
    "Worker",
    "WorkerError",
    "WorkerTimeoutError",
    "enable",
    "is_enabled",
    "lease",
    "shutdown",
]
