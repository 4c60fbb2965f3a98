"""What the scripts share: data paths, checkpoints, published figures and the result tables."""
