"""Compares runs: what changed on the site, and which fixer did better."""
