"""Work on its way: checking and storing requests, waking workers, and running jobs."""
