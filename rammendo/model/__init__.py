"""The data that every stage shares: records, settings, replies, fixes and the frozen tree."""
