"""The client's hook runtime: fire an event through the merged settings, with no model or key."""

from tenter.protocol.samples import sample_payload
from tenter.workbench.simulator.outcome import HookRun, Outcome
from tenter.workbench.simulator.runtime import ModelAnswer, Simulator
from tenter.workbench.sources import discover

__all__ = ["HookRun", "ModelAnswer", "Outcome", "Simulator", "discover", "sample_payload"]
