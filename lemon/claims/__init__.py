"""Judge a response sentence by sentence, and find the passage that each one rests on."""
