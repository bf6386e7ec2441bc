"""Turns a column's cells into numbers or text."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.table_header import Place

_MAX_TEXT_CHARACTERS = 4096
_EMPTY = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "null", "none"}
_NUMBER_AND_UNIT = re.compile(r"([-+]?[\d.,'’ ]*\d\.?(?:[eE][-+]?\d+)?) ?(\D*)")
_MAYBE_THOUSANDS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_NO_NUMBER = "is not a number: correct it, or leave the cell empty"


class Cells(NamedTuple):
    """Some rows of one column, with the line of each."""

    texts: pa.Array
    lines: np.ndarray
    place: Place

    def matching(self, pattern: str) -> np.ndarray:
        return pc.match_substring_regex(self.texts, pattern).to_numpy(zero_copy_only=False)

    def refusal(self, row: int, problem: object) -> InputError:
        cell = self.texts[row].as_py()[:40]
        return InputError(f"line {self.lines[row]}: '{cell}' in {self.place.title} {problem}")


def read_texts(cells: Cells) -> list[str]:
    coded = cells.texts.dictionary_encode()  # so that equal cells share one string
    texts = coded.dictionary.to_pylist()
    for text in texts:
        if "\ufffd" in text or len(text) > _MAX_TEXT_CHARACTERS:
            row = cells.texts.index(text).as_py()
            raise cells.refusal(row, "is not short UTF-8 text: save as CSV UTF-8")
    return np.array(texts, object)[coded.indices.to_numpy()].tolist()


def decimal_mark(columns: Sequence[Cells], separator: str) -> str:
    """The mark that the numbers prove, or "" while it is open."""
    used = [mark for mark in ".," if any(c.matching(f"[{mark}]").any() for c in columns)]
    for mark in used:
        last_and_once = rf"^[^{mark}]*[{mark}]\d[^.,]*$"
        doubtful = rf"^{_MAYBE_THOUSANDS}[^\deE]*$"
        if any((c.matching(last_and_once) & ~c.matching(doubtful)).any() for c in columns):
            return mark
    if separator == ",":
        return "."
    # Three decimals throughout are a fixed format. Among whole numbers they may be thousands.
    mixed = any(c.matching(r"^[-+]?\d+$").any() and c.matching("[.,]").any() for c in columns)
    return used[0] if len(used) == 1 and not mixed else ""


def read_numbers(cells: Cells, mark: str) -> np.ndarray:
    fraction = rf"([{mark}]\d*)?" if mark else ""
    plain = cells.matching(rf"^-?\d+{fraction}([eE][-+]?\d+)?$")
    values = np.full(len(plain), math.nan)
    digits = pc.replace_substring(cells.texts.filter(plain), ",", ".")
    values[plain] = digits.cast(pa.float64()).to_numpy() * cells.place.factor
    typed = np.flatnonzero(~plain & cells.matching("."))
    for row, cell in zip(typed.tolist(), cells.texts.take(typed).to_pylist(), strict=True):
        try:
            values[row] = _typed_number(cell, cells.place, mark)
        except InputError as problem:
            raise cells.refusal(row, problem) from None
    return values


def _typed_number(cell: str, place: Place, mark: str) -> float:
    """What Arrow does not read: thousands marks, a typeset minus, and a unit after the number."""
    cell = " ".join(cell.replace("−", "-").lstrip("'").split())
    if cell.lower() in _EMPTY:
        return math.nan
    if re.fullmatch(r"[-+]?(nan|inf|infinity)", cell.lower()):
        return float(cell)
    parts = _NUMBER_AND_UNIT.fullmatch(cell) if len(cell) < 100 else None
    factor = parts and (place.column.factor(parts[2]) if parts[2] else place.factor)
    if not parts or not factor:
        raise InputError(_NO_NUMBER)
    digits = parts[1]
    if re.fullmatch(_MAYBE_THOUSANDS, digits):
        if digits[-4] != mark:
            raise InputError("may have a decimal mark or a thousands mark: write it without")
    elif grouped := _THOUSANDS.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    try:
        return float(digits.replace(",", ".")) * factor
    except ValueError:
        raise InputError(_NO_NUMBER) from None
