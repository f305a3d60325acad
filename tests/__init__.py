"""The test suites. README.md describes them."""
