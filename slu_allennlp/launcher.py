"""The `allennlp` script: AllenNLP's own, less the seconds spent scanning its imports for cycles."""

import atexit
import gc
import importlib
import os
import sys


def run() -> None:
    atexit.register(_hide_leak_reports)  # Registered first, it runs last.
    gc.disable()
    script = importlib.import_module("allennlp.__main__")  # It sets up logging, so it goes first.
    importlib.import_module("allennlp.commands")
    gc.freeze()  # What the command makes from here on is still collected, at exit too.
    gc.enable()
    script.run()


def _hide_leak_reports() -> None:
    """Once Python has ended, torch's Triton would list its frozen objects as leaks."""
    sys.stderr.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
