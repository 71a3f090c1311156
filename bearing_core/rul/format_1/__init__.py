"""Predicting with the remaining-life models that stores of format 1 hold. None is trained any more."""
