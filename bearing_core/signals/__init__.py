"""Arrays in, arrays out: EEMD, entropies, statistics, envelope spectra and their lines."""
