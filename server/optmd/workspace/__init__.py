"""Pairs on disk, settings and safe writes."""
