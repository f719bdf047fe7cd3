"""The web page for a gallery."""
