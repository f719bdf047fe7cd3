"""One family of architectures a file, and the factory that loads them."""
