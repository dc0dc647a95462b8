"""What code says of the world outside its project: which library a value is from, and which address a string is."""
