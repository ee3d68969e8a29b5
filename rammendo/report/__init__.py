"""What people read about one run: its summary, its statistics and its reports."""
