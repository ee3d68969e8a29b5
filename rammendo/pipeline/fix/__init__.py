"""`fix`: changes the source in a copy, builds it, judges what comes out, and writes once."""
