"""Speed, as ratios to peers in the same run. `python -m benchmarks` measures the core; other modules run by name."""
