"""Running programs against a problem's tests, and deciding each test's outcome."""
