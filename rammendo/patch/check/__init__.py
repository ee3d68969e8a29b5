"""Tries the fixes of a patch together, before it is written."""
