"""Measures Weir beside LLVM 22. README.md explains the commands and the figures."""
