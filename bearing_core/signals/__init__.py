"""Signal processing: EEMD, IMF selection, envelope spectra and fault frequencies."""
