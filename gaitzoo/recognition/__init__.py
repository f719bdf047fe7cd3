"""Using a trained model on new walks."""
