"""Python's cycle collector, for commands: they own their process, where a library does not."""

import gc


def collect_rarely() -> None:
    """Large data makes millions of small objects, and scanning them again and again finds none."""
    gc.set_threshold(50_000)
