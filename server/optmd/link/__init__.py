"""Joins passages to blocks: anchors, seals and states."""
