"""Compare how children and language models use words. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from wugbench.annotations.corpora import Token as Token
    from wugbench.annotations.pair_sources import PairOptions as PairOptions
    from wugbench.annotations.pair_sources import load_pairs as load_pairs
    from wugbench.annotations.sources import Sources as Sources
    from wugbench.annotations.workspace import Workspace as Workspace
    from wugbench.engine.corpus.reading import ReadOptions as ReadOptions
    from wugbench.engine.corpus.samples import Selection as Selection
    from wugbench.engine.errors import WugbenchError as WugbenchError
    from wugbench.engine.productivity.overlap import expected_overlap as expected_overlap
    from wugbench.engine.productivity.overlap import measure_overlap as measure_overlap
    from wugbench.engine.productivity.settings import Settings as Settings
    from wugbench.engine.productivity.study import study_overlap as study_overlap

_MODULES = {
    "Token": "annotations.corpora",
    "PairOptions": "annotations.pair_sources",
    "load_pairs": "annotations.pair_sources",
    "Sources": "annotations.sources",
    "Workspace": "annotations.workspace",
    "ReadOptions": "engine.corpus.reading",
    "Selection": "engine.corpus.samples",
    "WugbenchError": "engine.errors",
    "expected_overlap": "engine.productivity.overlap",
    "measure_overlap": "engine.productivity.overlap",
    "Settings": "engine.productivity.settings",
    "study_overlap": "engine.productivity.study",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    """Each name is imported on first use, so that `import wugbench` costs nothing."""
    if name not in _MODULES:
        raise AttributeError(f"module 'wugbench' has no attribute {name!r}")
    return getattr(import_module(f"wugbench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
