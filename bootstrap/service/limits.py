"""How much one request may ask. docs/service.md states each."""

BODY_BYTES = 10_000_000
ROWS = 1_000
"""In one request for predictions."""
BATCH_ROWS = 20_000
"""In one periodic report, or one import of labels."""
CANDIDATES = 20_000
"""That the rows of one request may hold, as raw text holds many."""
NESTING = 16
QUESTIONS = 1_000
REQUESTS = 128
"""Under way at once."""
BODY_SECONDS = 60
"""For a body to arrive, so that stalled clients cannot take up every place."""
