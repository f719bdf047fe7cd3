"""Finding walks on disk, preparing them once, and splitting them."""
