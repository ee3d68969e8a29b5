"""One file for each of our own rules. Each has a `check`, which takes a Subject and returns its Remarks."""
