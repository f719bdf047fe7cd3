"""The defaults of each zoo model, one YAML file a model."""
