"""Mends contrast where the colour is declared, and tries each plan on a model of the site's pages first."""
