"""Checks the user's options once, and turns them into the typed plan that the pipeline follows."""
