"""Read the files that users bring, and write files safely."""
