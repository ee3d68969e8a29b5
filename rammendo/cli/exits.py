"""Exit statuses."""

DONE = 0
GATE_FAILED = 1
WRONG_USAGE = 2
GAPS = 3
