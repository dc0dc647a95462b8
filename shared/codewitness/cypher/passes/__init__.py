"""The checks and repairs of the gate. Each takes the tree and the review, and changes them in place."""
