"""Every change that the plugin makes to AllenNLP 2.10.1, applied when it is imported.

AllenNLP's files stay as published. Its commands look these names up when they run, which is
after `--include-package`, so replacing a name here is enough.
"""

from slu_allennlp.training.mends import archives, commands, piece_tokenizers, schedules  # noqa: F401
