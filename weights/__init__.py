"""The shipped checkpoints and their manifest."""
