"""The forms that start jobs. Each one only spells out a shell command."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label, Static

from wugbench.engine.errors import WugbenchError
from wugbench.tui.screens.dialogs import Dialog
from wugbench.tui.views.text import plain


class Field(NamedTuple):
    """`option` is the command's option, or empty for its argument."""

    option: str
    label: str
    hint: str
    default: str = ""
    choices: tuple[str, ...] = ()
    required: bool = False


_MORE = Field("...", "More options", "As in the shell, such as --slurm or --seed 1.")
_SOURCE = "A file, a folder, a zip or @name."
FORMS = {
    "train": [
        Field("", "Text", _SOURCE, required=True),
        Field("--model", "Model", "", "lstm", ("lstm", "transformer", "crp")),
        Field("--size", "Size", "paper needs a GPU.", "small", ("small", "paper")),
        Field("--recipe", "Recipe", "", "fast", ("fast", "paper")),
        Field("--months", "Months of input", "833,333 words each. Empty takes the whole text."),
        Field("--max-seconds", "Seconds at most", "Empty trains to the end of the recipe.", "30"),
        Field("--run", "Run folder", "Empty makes one in wugbench-runs."),
        _MORE,
    ],
    "generate": [
        Field("", "Model", "A training run's folder.", required=True),
        Field("--scale", "Scale", "The share of a child's words each month, from 0.1.", "0.1"),
        Field("--months", "Months", "The months that it speaks for.", "6-36"),
        Field("--temperature", "Temperatures", "One, or several: 0.6,1.", "1"),
        Field("--like", "Lengths like", "Children to copy. Empty takes the shipped table."),
        Field("--prompts", "Prompts from", "Text that it has not read. Empty is unprompted."),
        _MORE,
    ],
    "experiment": [
        Field("", "Experiment", "quick, fast, paper or a TOML file.", "quick", required=True),
        Field("--corpus", "Training text", _SOURCE),
        Field("--children", "Children", "Transcripts, for the children's curve and overlap."),
        Field(
            "--cdi", "Wordbank export", "Empty takes a stored corpus's list, or the starter list."
        ),
        Field("--run", "Run folder", "Empty names one after the experiment."),
        _MORE,
    ],
    "narrate": [
        Field("--model", "Model", "Its name at the endpoint.", required=True),
        Field("--base-url", "Endpoint", "The key is read from OPENAI_API_KEY.", required=True),
        Field("--out", "Run folder", "If it exists, the run goes on.", required=True),
        Field("--budget", "Token budget", "For the whole run, sent and received.", "6000000"),
        Field("--topics", "Topics file", "Empty takes the 15 that ship."),
        _MORE,
    ],
}


def arguments_of(kind: str, values: Mapping[str, str]) -> list[str]:
    """The command that a filled form stands for."""
    named, last = [], []
    for field in FORMS[kind]:
        value = values.get(field.option, "").strip()
        value = str(Path(value).expanduser()) if value.startswith("~/") else value
        if field.required and not value:
            raise WugbenchError(f"{field.label} is needed. {field.hint}")
        if field.choices and value not in field.choices:
            raise WugbenchError(f"{field.label} must be {' or '.join(field.choices)}.")
        if field is _MORE:
            try:
                named += shlex.split(value)
            except ValueError as error:
                raise WugbenchError(f"{field.label}: {error}.") from None
        elif field.option and value:
            named.append(f"{field.option}={value}")
        elif value:
            last = ["--", value]
    return [kind, *named, "--background", *last]


class JobForm(Dialog[dict[str, str]]):
    DEFAULT_CSS = """
    JobForm Horizontal { height: 1; }
    JobForm Label { width: 17; }
    JobForm Input { width: 1fr; }
    JobForm .hint { margin-top: 1; }
    """
    keys = "arrows or tab move, enter starts the job, esc cancels"

    def __init__(self, kind: str, values: Mapping[str, str], sources: Sequence[str]) -> None:
        super().__init__(f"wugbench {kind}")
        self._kind, self._hint = kind, Static(classes="hint")
        self._inputs = {
            field: Input(
                values.get(field.option, field.default),
                compact=True,
                suggester=SuggestFromList(field.choices or sources),
            )
            for field in FORMS[kind]
        }

    def body(self) -> ComposeResult:
        for field, box in self._inputs.items():
            box.cursor_blink = False
            yield Horizontal(Label(field.label), box)
        yield self._hint

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for field, box in self._inputs.items():
            if box is event.widget:
                choices = f"{' or '.join(field.choices)}. " if field.choices else ""
                self._hint.update(plain(choices + field.hint))

    def key_down(self) -> None:
        self.focus_next()

    def key_up(self) -> None:
        self.focus_previous()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        values = {field.option: box.value for field, box in self._inputs.items()}
        try:
            arguments_of(self._kind, values)
        except WugbenchError as error:
            self.complain(error)
        else:
            if self.is_active:
                self.dismiss(values)
