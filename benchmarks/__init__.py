"""Timings, as ratios from interleaved runs, and other measurements that the docs quote."""
