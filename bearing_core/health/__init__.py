"""Health indices, their fusion and the alarm."""
