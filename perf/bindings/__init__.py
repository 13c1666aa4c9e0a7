"""What each language adds to a call, and whole steps of the examples."""
