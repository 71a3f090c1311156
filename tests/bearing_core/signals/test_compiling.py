import subprocess
import sys

KERNEL = """
from bearing_core.signals.compiling import kernel
from inner import answer

@kernel
def outer():
    return answer()

print(outer(), len(outer.stats.cache_hits))
"""


def test_a_cached_kernel_does_not_outlive_what_it_calls(tmp_path):
    def run(answer):
        inner = f"from bearing_core.signals.compiling import part\n@part\ndef answer(): return {answer}"
        (tmp_path / "inner.py").write_text(inner)
        return subprocess.check_output([sys.executable, "-B", tmp_path / "outer.py"], text=True).split()

    (tmp_path / "outer.py").write_text(KERNEL)
    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
