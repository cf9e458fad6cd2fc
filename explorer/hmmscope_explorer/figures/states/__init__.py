"""What each state means: the atlas, and the charts of one state."""
