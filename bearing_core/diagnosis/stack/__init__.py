"""Paper B's classifier: 30 sets of HMMs under an LSTM."""
