"""What a user does before a run: checking the machine, and saving a login."""
