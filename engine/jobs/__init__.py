"""Run folders, launchers and experiments."""
