import pytest

from core.wording import listed, number


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.41, "−0.41"),
        (89597.9, "89598"),
        (1.5e-7, "1.5e−7"),
        (float("nan"), "–"),
        (0.99997, "0.99997"),
        (1 - 1e-15, "1"),
    ],
)
def test_numbers_as_people_read_them(value, text):
    assert number(value) == text


def test_a_long_list_is_cut_short():
    assert listed("ab") == "“a” and “b”"
    assert listed("abcde", most=3) == "“a”, “b” and 3 more"
