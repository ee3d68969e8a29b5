"""Small helpers that know nothing of runs or pages."""
