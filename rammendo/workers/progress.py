"""How a run tells of its progress. This one is silent; the command line draws bars."""


class Progress:
    def stage(self, name: str, total: int) -> None:
        """Starts a stage, or adds `total` more steps to the one of that name."""

    def advance(self, steps: int = 1) -> None:
        """Steps of the latest stage are done."""

    def say(self, message: str) -> None:
        """Something that the user should know now."""
