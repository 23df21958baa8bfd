"""The argument parser that every command uses."""

import argparse
import re


def make_parser(name: str, description: str | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        name,
        usage="%(prog)s [FILE] [options]",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    # Before Python 3.14, argparse takes -1e3 for an option and refuses `--start 0 -1e3`. It has no
    # public setting for this, and `--start=-1e3` passes only one value. This is 3.14's pattern.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    return parser
