"""Checks manychain's posteriors on simulated data and on generated programs. See docs/calibration.md."""
