import pytest
from optmd.language.lists import few, shortened
from optmd.language.numbers import gives, same
from optmd.language.quantities import quantities_in
from optmd.language.words import stems_of_name


def test_only_a_recurring_decimal_may_be_rounded_and_only_if_allowed():
    assert same(0.33, 1 / 3, rounded=True)
    assert not same(0.33, 1 / 3)
    assert not same(0.33, 0.334, rounded=True)


def test_labels_and_huge_numbers_are_compared_exactly():
    assert same("north", "north") and not same("3", 3)
    assert not same(10**400, 10**400 + 1)


@pytest.mark.parametrize(("text", "value", "unit"), [("2 tonnes", 2000, "kg"), ("30%", 0.3, "")])
def test_a_quantity_gives_its_value_in_the_codes_unit(text, value, unit):
    (quantity,) = quantities_in(text)
    assert gives(quantity, value, unit)
    assert not gives(quantity, -value, unit)
    assert gives(quantity, -value, unit, signed=False)


def test_a_long_list_is_shortened():
    assert shortened("abcd") == "a, b, c, d"
    assert shortened("abcdef") == "a, b, c, d and 2 more"
    assert few(range(1, 10), 5) == "1, 2, ..., 8, 9"


def test_total_tells_headings_apart_but_says_nothing_in_prose():
    assert stems_of_name("total_cost") == stems_of_name("Costs")
    assert stems_of_name("total_cost", "headings") > stems_of_name("Costs", "headings")
