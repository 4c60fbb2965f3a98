"""The scripts that fit the bundled models and build the starter pack. `make models` runs the stale ones."""
