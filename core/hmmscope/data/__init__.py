"""Records, alphabets and tables, and reading them from files."""
