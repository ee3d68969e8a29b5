"""From an answer to a verdict. Start with chain.py. Nothing here learns who wrote a reply."""
