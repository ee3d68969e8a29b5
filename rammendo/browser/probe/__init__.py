"""Measurements for our own rules. Each can be taken in a frozen page and in a running one."""
