"""What a person touches: shell commands and the app."""
