"""Compiles a reply into a Fix. This happens once: the trial, the pictures and the patch all use the result."""
