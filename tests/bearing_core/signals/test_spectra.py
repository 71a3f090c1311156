import numpy as np
import pytest
from scipy.signal import welch

from bearing_core.signals.spectra import FRAME_SECONDS, power_spectrum


@pytest.mark.parametrize(("points", "frame"), [(999, 999), (1000, 1000), (3000, 1000)])
def test_the_power_spectrum_is_welchs(points, frame):
    signal, rate = np.random.default_rng(0).normal(5, 2, points), 1000 / FRAME_SECONDS
    hz, density = welch(signal, rate, nperseg=frame)
    np.testing.assert_allclose(power_spectrum(signal, rate), (hz, density * hz[1]), rtol=1e-9)
