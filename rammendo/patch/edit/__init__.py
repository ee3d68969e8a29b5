"""Turns a fix into edits of a file's text."""
