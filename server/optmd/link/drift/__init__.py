"""The pair's seal: what it records, and what has changed since."""
