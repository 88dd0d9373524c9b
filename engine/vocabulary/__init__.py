"""Machine-CDI: word lists, matching, growth and lexical rates."""
