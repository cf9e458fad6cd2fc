"""What each state means: where it is used, what goes with it, and a sentence that says so."""
