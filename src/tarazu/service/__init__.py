"""A saved model over HTTP. It needs the `serve` extra."""
