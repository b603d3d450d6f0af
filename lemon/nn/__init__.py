"""Layers that commute with head permutations and layer shifts, and never look ahead."""
