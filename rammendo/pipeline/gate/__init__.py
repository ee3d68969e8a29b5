"""`gate`: builds and scans a git revision and the working tree, and judges what changed."""
