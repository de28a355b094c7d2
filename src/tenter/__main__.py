"""The `tenter` command. `tenter hook` never loads the rest of the command line."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        import os
        from pathlib import Path

        from tenter.engine.handle import Request, handle

        response = handle(Request(sys.stdin.buffer.read(), Path.cwd(), dict(os.environ)))
        sys.stdout.buffer.write(response.stdout)
        sys.stderr.buffer.write(response.stderr)
        sys.exit(response.exit_code)
    else:
        from tenter.cli.app import run_cli

        run_cli()


if __name__ == "__main__":
    main()
