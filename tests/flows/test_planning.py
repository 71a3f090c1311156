import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prefect.settings.models.api import APISettings

from bearing_core import __version__
from flows.reach import what_is_out_of_reach
from flows.server import without_credentials
from flows.stages import cut_batches, deal
from tests.servers import free_ports


@given(st.lists(st.integers(1, 1000), max_size=300), st.integers(1, 40))
def test_batches_cover_every_block_once_and_are_even(sizes, most):
    batches = cut_batches(np.array(sizes), most=most)
    assert len(batches) <= most
    assert [size for batch in batches for size in sizes[batch]] == sizes
    assert all(sum(sizes[batch]) <= sum(sizes) / most + max(sizes) for batch in batches)


def test_a_worker_names_what_it_cannot_reach(tmp_path, prefect_env):
    api = APISettings(url=prefect_env["PREFECT_API_URL"])
    closed = f"http://me:hunter2@127.0.0.1:{free_ports(1)[0]}/api"
    assert what_is_out_of_reach([__file__], api, __version__) is None
    assert "s3://" in what_is_out_of_reach([str(tmp_path / "only-on-the-driver")], api, __version__)
    assert "install 0.0.0" in what_is_out_of_reach([], api, "0.0.0")
    problem = what_is_out_of_reach([], APISettings(url=closed), __version__)
    assert "PREFECT_API_URL" in problem
    assert "a server that the workers can reach" in problem
    assert without_credentials(closed) in problem
    assert "hunter2" not in problem


@pytest.mark.parametrize(("count", "most"), [(0, 2), (1, 4), (30, 2), (30, 7), (30, 64)])
def test_dealing_gives_every_number_to_one_batch(count, most):
    batches = deal(count, most=most)
    assert sorted(number for batch in batches for number in batch) == list(range(count))
    assert len(batches) == min(count, most)
