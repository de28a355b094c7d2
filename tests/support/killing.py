"""A `tenter` command that dies midway. Run it with `python -c KILLED_AT N ARGUMENT...`."""

# Ends the process, with no tidying up, just before its nth change of a file's name.
KILLED_AT = """
import os, sys
from tenter.__main__ import main
left = int(sys.argv.pop(1))
def count(event, args):
    global left
    if event in ("os.rename", "os.remove") and "__pycache__" not in str(args[0]):
        left -= 1
        if not left:
            os._exit(137)
sys.addaudithook(count)
main()
"""
