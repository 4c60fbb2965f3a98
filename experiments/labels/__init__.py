"""Model-labelled data, and the loaders that combine it with public ratings."""
