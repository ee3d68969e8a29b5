"""Everything that only reads a run: summaries, statistics, comparisons, audits and reports."""
