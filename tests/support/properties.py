"""Property tests take a quarter of their profile's examples, so that the suite stays quick."""

from hypothesis import settings

quick = settings(max_examples=settings().max_examples // 4)
