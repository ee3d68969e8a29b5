"""Measures two pages side by side, in each state that can tell them apart. It knows no rule."""
