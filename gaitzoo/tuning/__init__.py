"""Hyperparameter studies on KerasTuner, and comparisons of models."""
