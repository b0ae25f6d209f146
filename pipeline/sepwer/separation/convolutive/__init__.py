"""Methods that dereverberate or separate one frequency at a time."""
