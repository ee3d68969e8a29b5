"""How a run tells of its progress. This one is silent; the command line draws a bar."""


class Progress:
    def stage(self, name: str, total: int) -> None:
        """Starts a stage, or adds `total` more steps to the one of that name."""

    def advance(self, steps: int = 1) -> None:
        """Steps of the latest stage are done."""

    def status(self, message: str) -> None:
        """What is being done now, where that has no steps, as in a build."""

    def say(self, message: str) -> None:
        """Something that the user should know now."""
