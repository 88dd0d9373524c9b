"""What a researcher keeps. All SQL is here."""
