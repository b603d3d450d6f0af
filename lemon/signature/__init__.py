"""Tell an LLM's heads apart by how they treat a few fixed, unlabelled texts."""
