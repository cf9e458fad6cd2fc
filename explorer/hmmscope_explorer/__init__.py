"""All of hmmscope that faces a person: figures, pages and commands."""
