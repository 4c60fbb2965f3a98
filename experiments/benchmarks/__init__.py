"""Speed and memory benchmarks of lexsem and of peer tools that do the same task."""
