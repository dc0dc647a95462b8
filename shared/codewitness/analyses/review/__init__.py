"""What a branch or a range of commits changes, the tests to run for it, and the rules that it must keep."""
