"""What a guard reads of a prompt, and what it says of it."""
