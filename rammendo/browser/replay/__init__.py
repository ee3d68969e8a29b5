"""Frozen pages: rebuilding them, editing them and measuring them."""
