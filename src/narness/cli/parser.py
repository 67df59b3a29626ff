import argparse
import sys
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    """Bad usage exits 1: to an agent's host, argparse's 2 would mean "block"."""

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(1, f"{self.prog}: {message}\n")
