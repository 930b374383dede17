"""What each kind of file looks like, and how to open and decode it. The schemas decide what is valid."""
