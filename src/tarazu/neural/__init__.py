"""Word vectors, networks and pretrained encoders. Their libraries are optional extras."""
