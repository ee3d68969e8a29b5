"""Measures whether an AI's accessibility fixes are usable."""

__version__ = "0.1.0"
