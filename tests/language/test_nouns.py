import pytest
from optmd.language.nouns import member_of, plural, singular, stem

NOUNS = {
    "tray": "trays",
    "valve": "valves",
    "loaf": "loaves",
    "knife": "knives",
    "speed": "speeds",
    "cookie": "cookies",
    "potato": "potatoes",
    "sku": "skus",
    "glass": "glasses",
    "capacity": "capacities",
    "person": "people",
}


@pytest.mark.parametrize(("one", "many"), NOUNS.items())
def test_a_noun_and_its_plural(one, many):
    assert (singular(many), plural(one), member_of(many)) == (one, many, one)
    assert stem(one) == stem(many)


@pytest.mark.parametrize(
    "forms", ["open opened opening", "ship shipped shipping", "supply supplied", "stay stayed"]
)
def test_the_forms_of_a_verb_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1
