"""Checks a run from its files alone."""
