"""Chromium: loading pages, running axe in every frame, freezing pages and replaying them."""
