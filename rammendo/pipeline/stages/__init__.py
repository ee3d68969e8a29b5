"""The stages of a run. Each finds the work that the run still lacks, does it, and appends the records."""
