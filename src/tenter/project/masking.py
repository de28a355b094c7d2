"""Redaction that also knows the values in the project's secret files."""

from tenter.project.project import Project
from tenter.project.secrets import Secrets
from tenter.redact import redact


def masked(text: str, project: Project) -> str:
    return redact(text, project.cached(_known_values))


def _known_values(project: Project) -> list[str]:
    return project.cached(Secrets).values()
