"""The public functions: they check input, encode it for the model, and call the layers below."""
