"""Recorded pages: running them again with their scripts, and using them with a mouse and a keyboard."""
