"""Using a generator: converting views, expanding datasets, and scoring what it makes."""
