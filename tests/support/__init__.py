"""Servers and short cuts that the tests share."""
