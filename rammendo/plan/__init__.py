"""The user's options, and the checks that turn them into the plan of a run."""
