"""The presets, installed as `slu_allennlp.presets` so that `slu init` finds them anywhere."""
