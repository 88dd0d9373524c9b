"""`wugbench agreement` and `precision`: the audit's own figures."""

from typing import Annotated

import typer

from wugbench.annotations.pair_queues import DEFAULT_SEED
from wugbench.tui.commands import options, output
from wugbench.tui.views.corrections import agreement_parts, agreement_table
from wugbench.tui.views.pairs import precision_sentence


def agreement(
    name: Annotated[str | None, typer.Argument(metavar="[@NAME]", help="Only this corpus.")] = None,
    workspace: options.WorkspaceFile = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Cohen's kappa and its counts, for each pair of annotators who judged the same tokens."""
    results = options.open_workspace(workspace).agreement(name)
    table = agreement_table(results)
    output.deliver(
        {"agreement": results}, agreement_parts(results), as_json=as_json, out=out, table=table
    )


def precision(
    name: options.Stored,
    where: Annotated[
        str,
        typer.Option(
            "--filter",
            metavar="TEXT",
            show_default=False,
            help="Whose speech, as in the app: role:Target_Child.",
        ),
    ] = "",
    seed: Annotated[int, typer.Option(help="The seed of the random sample.")] = DEFAULT_SEED,
    rule: options.Rule = "the-a",
    workspace: options.WorkspaceFile = None,
    as_json: options.Json = False,
) -> None:
    """The extraction's precision, from the pairs judged so far in the app's random sample."""
    opened = options.open_workspace(workspace)
    result = opened.audit(name, opened.rule(name, rule).name).precision(where, seed=seed)
    output.deliver(result, [precision_sentence(result)], as_json=as_json)
