"""Imports `slu_allennlp.library_bridge` just before AllenNLP, which cannot load without it.

`--include-package` comes too late for that, so `slu_allennlp.pth` imports this file whenever
Python starts. It must stay this cheap.
"""

import sys


class _BeforeAllenNlp:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "allennlp.common":
            import slu_allennlp.library_bridge  # noqa: F401


sys.meta_path.insert(0, _BeforeAllenNlp())
