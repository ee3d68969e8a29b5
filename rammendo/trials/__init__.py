"""One planner and one job for every trial."""
