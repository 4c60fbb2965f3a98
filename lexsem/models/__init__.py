"""Loads and runs the small fitted models in `resources/models`, checked against their manifest."""
