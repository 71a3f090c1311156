"""Naming the fault: envelope evidence and a stack of HMM classifiers."""
