"""Finds the source of an element that a browser showed, and edits it."""
