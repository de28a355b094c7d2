"""How much work one tool call may cause."""

MAX_SCRIPT_CHARS = 500_000  # of a command or a script
MAX_DEPTH = 40  # of brackets, blocks, functions, wrappers and scripts inside one another
MAX_STEPS = 50_000  # commands followed, counting each turn of a loop
MAX_WORDS = 100_000  # that one word expands to
MAX_WALK = 100_000  # folder entries looked at, for globs and listings
MAX_FILE_BYTES = 1_000_000  # of a file or a value whose content is followed; more is unknown


class UnreadableError(Exception):
    """Input that is not valid, or is past a limit. The message is the cause."""


class TooManyFilesError(UnreadableError):
    """What has not been looked at by now is unknown."""
