"""Made-up recordings, for trying the product and for tests."""
