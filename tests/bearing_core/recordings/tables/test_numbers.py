import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.domain.errors import InputError
from bearing_core.recordings.tables.numbers import as_numbers


def outcome(cells, **options):
    try:
        return tuple(as_numbers(pa.array(cells, pa.string()), "rms", **options))
    except InputError as error:
        return str(error)


@given(
    st.lists(st.none() | st.from_regex(r"[+-]?[0-9]{1,4}(,[0-9]{1,4})?", fullmatch=True), min_size=1, max_size=4),
    st.sampled_from([None, ",", "."]),
    st.booleans(),
)
def test_spaces_around_cells_change_no_number_and_no_doubt(cells, mark, has_semicolons):
    cells, options = [*cells, "1,234"], {"mark": mark, "has_semicolons": has_semicolons}
    np.testing.assert_equal(outcome(cells, **options), outcome([cell and f" {cell}" for cell in cells], **options))
