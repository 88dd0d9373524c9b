"""Files to documents, and documents to samples."""
