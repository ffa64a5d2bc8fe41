"""Times kiln against other renderers; see docs/performance.md."""
