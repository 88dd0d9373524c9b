"""Learners: training and sampling."""
