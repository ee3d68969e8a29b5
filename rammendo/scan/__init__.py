"""From what the user listed to pages and findings."""
