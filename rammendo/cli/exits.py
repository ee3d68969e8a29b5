"""Exit statuses."""

DONE = 0
GATE_FAILED = 1
WRONG_USAGE = 2
GAPS = 3
# What a shell reports for a program whose reader has gone, as after `| head`.
PIPE_CLOSED = 141
