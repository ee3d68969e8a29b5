"""Uses the page before and after a change, with its scripts, and compares what happens. Start with compare.py."""
