"""Loading one module of a package whose import is slow."""

import importlib.machinery
import importlib.util
from pathlib import Path
from types import ModuleType


def package_folder(name: str) -> Path:
    """Found without importing the package."""
    package = importlib.util.find_spec(name)
    if not (package and package.origin):
        raise ModuleNotFoundError(f"The package {name} is not installed.", name=name)
    return Path(package.origin).parent


def load_alone(path: Path) -> ModuleType:
    """For a module that imports nothing from its own package."""
    loader = importlib.machinery.SourceFileLoader(path.stem, str(path))
    module = ModuleType(loader.name)
    loader.exec_module(module)
    return module
