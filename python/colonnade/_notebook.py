"""A result as a table of HTML, for notebooks."""

import html

from . import _native
from ._dbapi_types import NUMBER

_MOST_ROWS = 50
_MOST_CHARACTERS = 200  # Of one value.


def html_of(outcome: _native.Outcome, batches: _native.Batches) -> str:
    """Return the first rows of a result, without taking them from it."""
    if not outcome.has_rows:
        changed = outcome.rows_changed
        return "<p>Done</p>" if changed is None else f"<p>{_rows(changed)} changed</p>"
    if not batches.is_open() or batches.is_begun():
        return "<p>This result has been read or closed. Run its statement again to see it.</p>"
    batch = batches.peek()
    columns, rows = batch.types(), batch.tuples(_MOST_ROWS)
    sides = ["right" if kind == NUMBER else "left" for _, kind in columns]
    head = "".join(
        f'<th style="text-align: {side}">{_text(name)}<br><small>{kind}</small></th>'
        for (name, kind), side in zip(columns, sides, strict=True)
    )
    body = "".join(f"<tr>{''.join(map(_cell, row, sides))}</tr>" for row in rows)
    if not batches.has_ended():
        count = f"The first {_rows(len(rows))}"
    elif len(batch) > len(rows):
        count = f"The first {len(rows)} of {_rows(len(batch))}"
    else:
        count = _rows(len(rows))
    # The classes keep a notebook from setting text between two dollar signs as a formula.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{count}</p>"
    )


def _cell(value: object, side: str) -> str:
    shown = "<i>NULL</i>" if value is None else _text(str(value))
    return f'<td style="text-align: {side}; white-space: pre-wrap">{shown}</td>'


def _text(text: str) -> str:
    return html.escape(text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…")


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
