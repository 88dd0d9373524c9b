"""The word audit in sentences and lines."""

from rich.text import Text

from wugbench.annotations.cdi_review import Review, TokenRow
from wugbench.annotations.entries import ACCEPT, REJECT
from wugbench.engine.vocabulary.corrections import Context
from wugbench.tui.views.text import counted, plain


def month_words(month: int | None) -> str:
    return f"known at {month} months" if month else "never known"


def rule_sentence(form: str, word: str | None, context: Context) -> str:
    where = f" ({context})" if any(context) else ""
    return f"“{form}”{where} now counts for {word or 'nothing'}."


def preview_sentence(review: Review, form: str, context: Context) -> str:
    audit = review.audit
    text = audit.form_text(form)
    covered = audit.reach(form, context)
    everywhere = review.scored(audit.matches.of_form(text))
    now, then = review.month_if_rejected(text, covered)
    change = f"{month_words(then)}, not {now}" if then != now else f"still {month_words(now)}"
    return (
        f"This covers {len(review.scored(covered)):,} of {counted(len(everywhere), 'token')} of "
        f"“{text}” in {review.curve.name}. Without them, its word is {change}."
    )


def token_mark(row: TokenRow) -> Text:
    """As in the Pairs tab; a lower-case x is a token that a rule rejects."""
    if row.verdict and row.verdict.conflict:
        return plain("!", "bold red")
    if row.verdict and row.verdict.entry:
        marks = {ACCEPT: ("✓", "green"), REJECT: ("✗", "red")}
        return plain(*marks.get(row.verdict.entry.action, ("✎", "yellow")))
    return plain("⚑" if row.verdict and row.verdict.flags else " " if row.word else "x", "dim")


def token_sentence(row: TokenRow, known: int | None) -> str:
    if not row.word:
        return f"“{row.form}” counts for nothing here."
    effect = f"; without this token, {month_words(row.month_without)}" * row.decides
    return f"Adds {row.weight:,.1f} to {row.word}, {month_words(known)}{effect}."
