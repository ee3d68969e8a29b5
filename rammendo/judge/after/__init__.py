"""The page after a change: an edited copy, a patched copy or a second scan."""
