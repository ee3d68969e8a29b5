"""Reports for pull requests, spreadsheets, CI servers and code scanning."""
