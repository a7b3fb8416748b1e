"""The SAC-Opt paper's method, kept for comparison."""
