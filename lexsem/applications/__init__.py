"""Tools built on the algorithms: text augmentation, search synonyms, exports and the scikit-learn transformer."""
