"""What a cell means: its text, or the number that a person wrote in it."""

import math
import unicodedata
from contextlib import suppress
from datetime import datetime, time
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Bools, Floats

GAPS = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "-", "--")
LARGEST_WHOLE = 2**53  # past this, a float no longer holds every integer
# A spreadsheet runs text that starts like this, unless an apostrophe comes first.
FORMULA_START = r"'*[=+\-@]"

_TRIAL_CELLS = 200
_EXPONENT = r"([eE][+-]?\d+)?"
_WITH_POINT = rf"^[+-]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}$"
_WITH_COMMA = rf"^[+-]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}$"
_SPACED_THOUSANDS = r"^[+-]?\d{1,3}([\p{Zs}'’]\d{3})+([.,]\d+)?$"


class Parsed(NamedTuple):
    values: Floats  # NaN for a gap, and for each cell flagged below
    wrong: Bools  # text, or not finite
    ambiguous: Bools  # such as 1,234, where nothing shows what the mark stands for


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: 7.0 is "7", and a gap is ""."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return ""
        whole = value.is_integer() and math.fabs(value) < LARGEST_WHOLE
        return str(int(value)) if whole else str(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    # macOS spells an accent as a character of its own, and web pages have no-break spaces.
    text = "" if value is None else str(value).strip()
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def tidy_text(cells: pa.Array) -> pa.Array:
    """`cell_text` for a whole column of text."""
    cells = pc.utf8_trim_whitespace(cells).fill_null("")
    foreign = pc.invert(pc.string_is_ascii(cells))
    if not pc.any(foreign).as_py():
        return cells
    respelled = pa.array(map(cell_text, cells.filter(foreign).to_pylist()), pa.string())
    return pc.replace_with_mask(cells, foreign, respelled)


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type))


def as_text(cells: pa.Array) -> pa.Array:
    if is_text(cells):
        return cells
    if pa.types.is_floating(cells.type):
        return pa.array(map(cell_text, cells.to_pylist()), pa.string())
    return cells.cast(pa.string()).fill_null("")


def matches(cells: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def shows_decimal_comma(cells: pa.Array, otherwise: bool) -> bool:
    """Whether a sample of a file's cells has decimal commas, and no decimal point."""
    point, comma = matches(cells, _WITH_POINT), matches(cells, _WITH_COMMA)
    return not (point & ~comma).any() and (otherwise or bool((comma & ~point).any()))


def parse_numbers(cells: pa.Array, decimal_comma: bool = False) -> Parsed:
    """The numbers in one column. `decimal_comma` is the habit of the file around it."""
    values = _plain_numbers(cells, decimal_comma)
    if values is not None:
        return _finite(values, np.zeros(len(values), bool), np.zeros(len(values), bool))
    distinct = cells.dictionary_encode()  # a category has few spellings to look at
    parsed = _written_numbers(distinct.dictionary, decimal_comma)
    return Parsed(*(each[np.asarray(distinct.indices)] for each in parsed))


def _plain_numbers(cells: pa.Array, decimal_comma: bool) -> Floats | None:
    """The quick way, for a column that a program wrote."""
    if not is_text(cells):
        return np.asarray(cells.cast(pa.float64(), safe=False))
    if decimal_comma:
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    for prepare in (None, _without_gaps):
        # Arrow looks at every cell before it fails, and a wrong cell is slow. So try a few first.
        with suppress(pa.ArrowInvalid):
            ready = prepare(cells) if prepare else cells
            ready[:_TRIAL_CELLS].cast(pa.float64())
            return np.asarray(ready.cast(pa.float64()))
    return None


def _without_gaps(cells: pa.Array) -> pa.Array:
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(GAPS)), None, cells)


def _written_numbers(cells: pa.Array, decimal_comma: bool) -> Parsed:
    cells = pc.replace_substring_regex(pc.utf8_trim_whitespace(cells), "[−–—‐‑]", "-")
    spaced = pc.match_substring_regex(cells, _SPACED_THOUSANDS)
    if pc.any(spaced).as_py():
        cells = pc.if_else(spaced, pc.replace_substring_regex(cells, r"[\p{Zs}'’]", ""), cells)
    gap = np.asarray(_without_gaps(cells).is_null())
    point, comma = matches(cells, _WITH_POINT), matches(cells, _WITH_COMMA)
    has_point, has_comma = matches(cells, r"\."), matches(cells, ",")
    surely_point, surely_comma = point & ~comma, comma & ~point

    # 1,234 and 1.234 fit both habits. The column's other cells decide, and then the file.
    ambiguous = np.zeros(len(cells), bool)
    by_comma = surely_comma.copy()
    either = point & comma & has_comma
    if not surely_point.any() and (decimal_comma or surely_comma.any()):
        by_comma |= either
    elif surely_comma.any() or not (surely_point & has_comma).any():
        ambiguous |= either
    either = point & comma & has_point
    if not surely_point.any() and (surely_comma & has_point).any():
        by_comma |= either
    elif surely_comma.any() or (decimal_comma and not surely_point.any()):
        ambiguous |= either

    plain = pc.replace_substring(cells, ",", "")
    if by_comma.any():
        swapped = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
        plain = pc.if_else(by_comma, swapped, plain)
    values = pc.if_else((point | comma) & ~ambiguous, plain, None).cast(pa.float64())
    return _finite(np.asarray(values), ~(point | comma | gap), ambiguous)


def _finite(values: Floats, wrong: Bools, ambiguous: Bools) -> Parsed:
    infinite = np.isinf(values)
    if infinite.any():
        return Parsed(np.where(infinite, np.nan, values), wrong | infinite, ambiguous)
    return Parsed(values, wrong, ambiguous)
