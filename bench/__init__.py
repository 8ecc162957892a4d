"""Foothill against PyTorch, NumPy and the machine's limits. Run it with `make bench`."""
