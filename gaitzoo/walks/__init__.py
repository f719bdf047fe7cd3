"""One walk: its record, its files, and the steps from frames to a model's input."""
