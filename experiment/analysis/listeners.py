"""A simulated listener's randomness. Each task's analysis turns it into responses."""

from functools import lru_cache
from random import Random


class Listener:
    """One of the listeners of a seed. The same seed and number always give the same listener."""

    def __init__(self, seed: int, number: int) -> None:
        self.seed, self.number = seed, number
        self.rng = Random(f"{seed} listener {number}")  # for what differs from trial to trial

    def trait(self, name: str) -> float:
        """This listener's own lasting value of something, from the standard normal distribution."""
        return _normal(f"{self.seed} listener {self.number} {name}")

    def shared(self, name: str) -> float:
        """A standard normal value that all the seed's listeners share, such as an item's quirk."""
        return _normal(f"{self.seed} {name}")

    def response_ms(self) -> int:
        """A plausible time to respond."""
        return 200 + round(self.rng.lognormvariate(6.4, 0.5))


@lru_cache(maxsize=2**16)
def _normal(name: str) -> float:
    return Random(name).gauss()
