"""Health, remaining life and diagnosis of rolling bearings."""
