"""The `tenter` command. `tenter hook` never loads the rest of the command line."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from tenter import relay

        relay.main()
    else:
        from tenter.cli.app import run_cli

        run_cli()


if __name__ == "__main__":
    main()
