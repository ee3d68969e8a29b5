"""The cascade of a frozen page, worked out without a browser: which declaration gives an element its colour, and
what it would be in another state or after an edit. It proposes; axe's measurements and the judge decide."""
