"""Cost and coverage on scenes whose light is hard to find; see docs/performance.md."""
