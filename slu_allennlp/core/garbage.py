"""Python's cycle collector, for commands: they own their process, where a library does not."""

import atexit
import gc
import importlib
import os
import sys


def collect_rarely() -> None:
    """Large data makes millions of small objects, and scanning them again and again finds none."""
    gc.set_threshold(50_000)


def import_for_good(*names: str) -> None:
    """Imports modules that need torch, less the seconds spent scanning its objects for cycles."""
    if sys.modules.keys() >= set(names):
        return
    atexit.register(_hide_leak_reports)  # Registered before torch's handlers, it runs after them.
    gc.disable()
    try:
        for name in names:
            importlib.import_module(name)
        gc.freeze()  # What the command makes from here on is still collected, at exit too.
    finally:
        gc.enable()


def _hide_leak_reports() -> None:
    """Once Python has ended, torch's Triton would list its frozen objects as leaks."""
    sys.stderr.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
