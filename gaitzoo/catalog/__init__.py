"""Configs, the weights manifest, downloads and checkpoint folders."""
