"""Prices, in cents."""
