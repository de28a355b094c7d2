"""The commands that change the shell itself."""

from tenter.effects.shell.builtins import control, folders, reading, variables

BUILTINS = control.BUILTINS | folders.BUILTINS | reading.BUILTINS | variables.BUILTINS
