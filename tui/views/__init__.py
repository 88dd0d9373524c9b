"""Results as tables and plots, shared by the shell and the app."""
