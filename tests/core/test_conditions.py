import pytest
from hypothesis import given
from hypothesis import strategies as st

from campaign.core.conditions import Condition


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pld_A > 4.1", ("pld_A", ">", 4.1)),
        ("PLD (Å)≥-1e-3", ("PLD (Å)", ">=", -0.001)),
        ("metal = Zn", ("metal", "==", "Zn")),
        ("code != '007'", ("code", "!=", "007")),
        ("formula == NaN", ("formula", "==", "NaN")),
    ],
)
def test_spellings(text, expected):
    assert Condition.parse(text) == Condition(*expected)


@pytest.mark.parametrize(
    "text", ["pld_A", "> 4", "a > four", "1 < a < 2", "a > 1 and b < 2", "a => 1"]
)
def test_anything_but_one_comparison_is_refused(text):
    with pytest.raises(ValueError, match="comparison"):
        Condition.parse(text)


@given(st.text(alphabet="ab 1.<>=!'\"`-e", max_size=10))
def test_text_is_parsed_or_refused(text):
    try:
        condition = Condition.parse(text)
    except ValueError:
        return
    assert condition.relation in ("<", "<=", ">", ">=", "==", "!=")
