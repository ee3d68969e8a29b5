"""Upgrades what earlier releases stored, in memory. No other code knows that there was another format."""
