"""One outline, drawn in a terminal, as Markdown or as HTML. Text from pages and models stays text in each."""
