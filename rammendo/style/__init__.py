"""The styles of a frozen page: which declaration gives an element its colour, and what that would be in another state
or after an edit. Chromium says which rules match. This proposes; axe's measurements and the judge decide."""
