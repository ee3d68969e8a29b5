"""Finds the place in the source that an element of a page comes from."""
