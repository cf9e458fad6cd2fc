"""Default settings, apart from the algorithms so that a command can show them without loading the kernels."""

RESTARTS = 3
MAX_ITER = 200
TOL = 1e-6
PSEUDOCOUNT = 0.01

LENGTH_BINS = 40  # In a histogram of segment lengths.
