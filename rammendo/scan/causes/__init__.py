"""Traces each finding to what makes it, and groups findings by that across the pages of a site."""
