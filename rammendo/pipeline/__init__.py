"""Finds the work that a run still lacks, hands it to lanes or a model, and stores what comes back."""
