"""`lemon serve`. Handlers run on an event loop, and all of the LLM's work on one thread."""
