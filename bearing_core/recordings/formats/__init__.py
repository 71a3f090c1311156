"""A reader for each kind of waveform file."""
