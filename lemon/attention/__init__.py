"""Tap an LLM and turn its attention rows into the token graph."""
