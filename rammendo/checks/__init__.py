"""The table of rules, and the checkers that run them."""
