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
    from wugbench.engine.productivity.development import onsets as onsets
    from wugbench.engine.productivity.development import overlap_by_age as overlap_by_age
    from wugbench.engine.productivity.dyads import compare_bias as compare_bias
    from wugbench.engine.productivity.dyads import matched_overlap as matched_overlap
    from wugbench.engine.productivity.frequency import overlap_by_frequency as overlap_by_frequency
    from wugbench.engine.productivity.overlap import expected_overlap as expected_overlap
    from wugbench.engine.productivity.overlap import measure_overlap as measure_overlap
    from wugbench.engine.productivity.settings import Settings as Settings
    from wugbench.engine.productivity.study import study_overlap as study_overlap
    from wugbench.engine.productivity.tpr import (
        transitional_probability as transitional_probability,
    )
    from wugbench.tui.views.report import write_report as write_report
    from wugbench.tui.views.report_sections import report_sections as report_sections

_MODULES = {
    "matched_overlap": "engine.productivity.dyads",
    "compare_bias": "engine.productivity.dyads",
    "transitional_probability": "engine.productivity.tpr",
    "onsets": "engine.productivity.development",
    "overlap_by_age": "engine.productivity.development",
    "overlap_by_frequency": "engine.productivity.frequency",
    "report_sections": "tui.views.report_sections",
    "write_report": "tui.views.report",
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
