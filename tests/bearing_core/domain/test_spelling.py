import pytest

from bearing_core.domain.spelling import did_you_mean


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("pump de", "did you mean 'Pump DE'?"),
        ("PUMP-NDE", "did you mean 'Pump NDE'?"),
        ("fna", "did you mean 'fan'?"),
        ("gearbox", "see the list"),
        ("", "see the list"),
    ],
)
def test_the_nearest_name_is_suggested_as_it_is_spelt_and_a_far_one_is_not(typed, said):
    assert did_you_mean(typed, ["fan", "Pump DE", "Pump NDE"], otherwise="see the list") == said
