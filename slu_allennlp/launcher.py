"""The `allennlp` script: AllenNLP's own, with a faster start."""

import sys

from slu_allennlp.core.garbage import import_for_good


def run() -> None:
    import_for_good("allennlp.__main__", "allennlp.commands")  # The first sets up logging.
    sys.modules["allennlp.__main__"].run()
