"""Score tokens inside the LLM's own `generate()`, and act on the scores."""
