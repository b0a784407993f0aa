"""What Sandglass adds to the standard library. Tracebacks leave its frames out."""
