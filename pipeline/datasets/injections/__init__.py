"""`injections`: realistic system turns, and harmless attacks on them from three places."""
