"""Overlap statistics and their tests."""
