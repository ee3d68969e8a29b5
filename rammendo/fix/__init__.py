"""Compiles a reply into a Fix. This happens once: the trial, the pictures and the patch all use the result.

It aligns one tree with another to do so, and that also pairs two copies of a page.
"""
