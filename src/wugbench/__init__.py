"""Compare how children and language models use words."""

__version__ = "0.1.0"
