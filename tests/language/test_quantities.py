import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.language.quantities import quantities_in


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,480 or $20 000 or 1'250.5 or .5 or -3", [1480, 20000, 1250.5, 0.5, -3]),
        ("twenty-five, two hundred and fifty thousand, a dozen", [25, 250000, 12]),
        ("EUR 1.15 million, 40k, $5m, 5m of rope", [1150000, 40000, 5000000, 5]),
        ("half, a third, three-quarters, 1 1/2, 2½, 2/5", [0.5, 1 / 3, 0.75, 1.5, 2.5, 0.4]),
        ("twice, three times, one and a half times", [2, 3, 1.5]),
        ("06:00, 6.30pm, 12 a.m., noon", [360, 1110, 0, 720]),
        ("days 6-7, between 1 and 2 million", [6, 7, 1e6, 2e6]),
        ("3:2 and 1,5 kg", [1.5, 1.5]),
        (r"$\tfrac12 x_1 + 3y^{2} \le 1{,}000$, $2 \times 10^3$", [0.5, 3, 1000, 2000]),
        ("H20, CO2, NET-212, the 3rd, 2027-01-02, no one, [x](a1/2.csv)", []),
    ],
)
def test_values(text, values):
    assert [quantity.value for quantity in quantities_in(text)] == pytest.approx(values)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("30%", 0.3),
        ("10 to 20 per cent", 0.1),
        ("25 bp", 0.0025),
        ("08:30", 8.5),
        ("20% more", 1.2),
    ],
)
def test_readings(text, reading):
    assert reading in quantities_in(text)[0].readings


def test_money_inside_maths():
    found = quantities_in(r"at least $\$1000$ more, or \$5")
    assert [(q.text, q.unit) for q in found] == [(r"\$1000", "$"), (r"\$5", "$")]


def test_money_is_told_from_maths():
    found = quantities_in("$1.40 a km plus $55, and $0.2$ at 30 km/h")
    assert [(q.value, q.unit) for q in found] == [(1.4, "$"), (55, "$"), (0.2, ""), (30, "km/h")]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 10**12), st.sampled_from(["{:,}", "{}", "{:,.2f}"]), st.integers(0, 99))
def test_a_formatted_number_reads_back_at_its_place(number, form, offset):
    written = form.format(number)
    (quantity,) = quantities_in(f"Use {written} kg.", offset)
    assert (quantity.value, quantity.unit) == (number, "kg")
    assert quantity.span == (offset + 4, offset + 4 + len(written))
