"""What one visitor may ask of a shared server."""

LARGEST_UPLOAD = 50 * 2**20
LARGEST_PASTE = 2_000_000
MOST_RECORDS = 200_000
LARGEST_LATTICE = 50_000_000  # States times length of the sequence on show.
MOST_SAMPLED = 5_000_000  # Symbols.
MOST_JOBS = 3
MOST_OWN_MODELS = 5
