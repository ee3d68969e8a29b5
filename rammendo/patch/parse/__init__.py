"""Reads source files and frozen pages into trees with positions."""
