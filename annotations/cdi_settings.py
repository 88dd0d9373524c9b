"""The choices that the app and the report score with. Commands take theirs from their options."""

from dataclasses import asdict, dataclass
from typing import Literal

from wugbench.annotations.cdi_sources import ListOptions
from wugbench.annotations.workspace import Workspace
from wugbench.engine.vocabulary.coverage import Thin
from wugbench.engine.vocabulary.curves import DEFAULT_THRESHOLD
from wugbench.engine.vocabulary.forms import Matching
from wugbench.engine.vocabulary.growth import Scoring

SWITCHES = ("inflections", "variants", "compounds", "all_words")


@dataclass(frozen=True)
class CdiSettings:
    """`machine` is the path of the machine list that generated text is scored on."""

    inflections: bool = False
    variants: bool = False
    compounds: bool = False
    all_words: bool = False
    threshold: float | Literal["fit"] = DEFAULT_THRESHOLD
    thin: Thin = "pool"
    machine: str = ""

    @classmethod
    def of(cls, workspace: Workspace | None) -> "CdiSettings":
        return cls(**workspace.db.setting("cdi.settings", {})) if workspace else cls()

    def save(self, workspace: Workspace) -> None:
        workspace.db.set_setting("cdi.settings", asdict(self))

    def toggled(self, switch: str) -> "CdiSettings":
        fields = asdict(self)
        fields[switch] = not fields[switch]
        return CdiSettings(**fields)

    @property
    def scoring(self) -> Scoring:
        return Scoring(self.threshold, self.thin)

    def list_options(self, *, has_text: bool) -> ListOptions:
        matching = Matching(self.inflections, self.variants, self.compounds)
        return ListOptions(None, (has_text and self.machine) or None, matching, self.all_words)

    def arguments(self, *, has_text: bool) -> list[str]:
        """The same choices as options of a command."""
        threshold = self.threshold if self.threshold == "fit" else f"{self.threshold:g}"
        return [
            *(f"--{name.replace('_', '-')}" for name in SWITCHES if getattr(self, name)),
            *["--threshold", threshold] * (self.threshold != DEFAULT_THRESHOLD),
            *["--thin", self.thin] * (self.thin != "pool"),
            *["--list", self.machine] * bool(has_text and self.machine),
        ]


def settings_state(workspace: Workspace | None) -> object:
    """A value that changes when the settings or the chosen list do."""
    return workspace and (CdiSettings.of(workspace), workspace.db.setting("cdi.list_digest"))
