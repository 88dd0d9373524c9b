"""The app's tabs and dialogs."""
