"""Map the two top-level data folders to packages. The rest is in pyproject.toml."""

from setuptools import find_packages, setup

# Siblings of gaitzoo rather than subpackages: inside it they would be hidden
# whenever the user's working directory is the checkout.
DATA_PACKAGES = {"gaitzoo_configs": "zoo_configs", "gaitzoo_weights": "weights"}

setup(
    packages=[*find_packages(include=["gaitzoo", "gaitzoo.*"]), *DATA_PACKAGES],
    package_dir={"gaitzoo": "gaitzoo", **DATA_PACKAGES},
    package_data={
        "gaitzoo": ["py.typed", "*/templates/*"],
        "gaitzoo_configs": ["*.yaml"],
        "gaitzoo_weights": ["*.json", "*/*.json", "*/*.safetensors"],
    },
    include_package_data=False,
)
