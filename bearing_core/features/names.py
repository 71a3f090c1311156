"""The features' names, in the order of their columns."""

from bearing_core.features.settings import IMFS_DESCRIBED

ENTROPIES = ("approximate_entropy", "sample_entropy", "fuzzy_entropy")
_SHARED = ("mean", "std", "rms", "skewness", "crest_factor", "clearance_factor", "impulse_factor")
_SPECTRAL = ("spectral_mean", "centre_hz", "std_hz", "rms_hz")

DENOISING_FEATURES = (*_SHARED, "variance", "peak_to_peak", *_SPECTRAL)
IMF_FEATURES = (
    *_SHARED,
    "peak",
    "kurtosis",
    "shape_factor",
    *_SPECTRAL,
    "spectral_skewness",
    "spectral_kurtosis",
    *ENTROPIES,
)
LONG_SEGMENT_COLUMNS = tuple(f"{kind}_{name}" for kind in ("denoised", "raw") for name in DENOISING_FEATURES)
IMF_SEGMENT_COLUMNS = tuple(f"imf{imf + 1}_{name}" for imf in range(IMFS_DESCRIBED) for name in IMF_FEATURES)
