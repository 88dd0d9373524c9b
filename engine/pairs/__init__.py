"""Taggers, rules and pair extraction."""
