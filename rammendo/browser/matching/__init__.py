"""Asks Chromium which elements of a frozen tree a selector matches, and which conditions hold on a screen."""
