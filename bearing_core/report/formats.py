"""Rows of text as CSV, Markdown or LaTeX. No name in them is ever taken for a formula or for markup."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from bearing_core.report.wording import NOTHING, Row

FORMULA = re.compile(r"(?![+-]?[\d.]+(e[+-]?\d+)?$)[=+\-@\t\r]")
LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[*"},  # after a row's end, these would be its options
        **{sign: f"${name}$" for sign, name in (("±", r"\pm"), ("×", r"\times"), ("α", r"\alpha"), ("λ", r"\lambda"))},
        **{sign: f"${sign}$" for sign in "<>|"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        NOTHING: "--",
    }
)


def as_csv(rows: Sequence[Row], _title: str) -> str:
    """A value that is absent is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        ["" if cell == NOTHING else f"'{cell}" if FORMULA.match(cell) else cell for cell in line]
        for line in _lines(rows)
    )
    return text.getvalue()


def as_markdown(rows: Sequence[Row], title: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*|<>\[\]&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))

    head, *body = (f"| {' | '.join(map(escaped, line))} |\n" for line in _lines(rows))
    return "".join([f"{escaped(title)}\n\n" * bool(title), head, "|---" + "|--:" * (len(rows[0]) - 1) + "|\n", *body])


def as_latex(rows: Sequence[Row], title: str) -> str:
    """A `tabular` that needs no package. The title is a comment."""
    head, *body = (
        " & ".join(" ".join(cell.split()).translate(LATEX) for cell in line) + r" \\" for line in _lines(rows)
    )
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    lines = [begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""]
    return f"% {' '.join(title.split())}\n" * bool(title) + "\n".join(lines)


def _lines(rows: Sequence[Row]) -> list[list[str]]:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


FORMATS: dict[str, Callable[[Sequence[Row], str], str]] = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}
SUFFIXES = {"csv": "csv", "markdown": "md", "latex": "tex"}
