import os

from hypothesis import settings

os.environ["TOKENIZERS_PARALLELISM"] = "false"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
