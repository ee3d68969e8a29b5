"""Live pages: loading them, running axe in every frame, and freezing them."""
