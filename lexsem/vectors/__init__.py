"""Word vectors: storage, file formats, skip-gram training, Pseudofit and specialization."""
