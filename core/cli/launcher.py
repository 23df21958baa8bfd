"""`springline launcher`: the entry in the desktop's launcher."""

import argparse

from core.launcher import add_launcher, remove_launcher

_ACTIONS = {"add": add_launcher, "remove": remove_launcher}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s {add,remove}"
    parser.add_argument(
        "action",
        choices=_ACTIONS,
        help="add also makes a double-click open .springline files; remove undoes both",
    )


def run(args: argparse.Namespace) -> int:
    print(_ACTIONS[args.action]())
    return 0
