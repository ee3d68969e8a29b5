"""Places edits of style sheets where the declarations are written."""
