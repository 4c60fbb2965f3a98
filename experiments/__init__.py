"""One script for each chapter of results. Run one with `make exp-NAME`."""
