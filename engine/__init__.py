"""What is computed: no SQLite, no Textual, no printing."""
