"""What sentences say about limits, comparisons and rates, set against what code says."""
