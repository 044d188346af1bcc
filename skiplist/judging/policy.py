"""``Policy``: what the options and the configuration ask of proof."""

from msgspec import Struct


class Policy(Struct, frozen=True):
    require: tuple[str, ...] = ()
    min_passes: int | None = None
    timeout: float = 600
    complete: tuple[str, ...] = ()
    """Globs for the result files that hold every test that the entries select."""
    floor: int = 1
    """The configured ``min_passes``, which only ever raises what is needed."""

    @property
    def slow(self) -> float:
        """The most seconds that a pass may take."""
        return self.timeout / 2
