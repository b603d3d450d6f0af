"""`lemon evaluate` and `lemon tune`: the pipeline's metrics and training, with no DVC."""
