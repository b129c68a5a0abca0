"""What the server refuses. The limits on one sentence are the tokenizer's."""

MAX_BODY_BYTES = 1 << 20
MAX_BATCH_SENTENCES = 1_000
MAX_WAITING_REQUESTS = 1_024
BODY_SECONDS = 30
SHUTDOWN_SECONDS = 60
