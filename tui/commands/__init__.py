"""Shell commands, one module for each group."""
