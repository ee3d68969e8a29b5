"""The door of a run: the user's options are checked here, once, and become a typed plan that the pipeline follows."""
