"""Serves a user's functions to Pegboard's engine."""
