"""One file per DVC stage. Each has a `run` that loads inputs and writes outputs."""
