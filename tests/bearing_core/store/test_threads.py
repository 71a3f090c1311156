import gc
import io
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bearing_core.recordings.formats.binary import read_npy
from bearing_core.store.codec import decode, encode


def test_arrays_load_in_threads_while_the_collector_switches_between_them():
    stored, file = encode(np.arange(3.0)), io.BytesIO()
    np.save(file, np.arange(3.0))

    def load(depth):
        if depth:  # the parser's fault shows only between threads at different depths
            return load(depth - 1)
        return decode(np.ndarray, stored).tolist(), len(read_npy(file.getvalue(), "a.npy").columns)

    thresholds = gc.get_threshold()
    gc.callbacks.append(lambda *_: time.sleep(1e-6))
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            loaded = list(pool.map(load, list(range(10)) * 500))
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()
    assert loaded == [([0, 1, 2], 1)] * 5000
