// How people log in, and what they may do.
