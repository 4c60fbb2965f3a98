"""Array routines that the other packages share. Every module but `arrays` imports Numba."""
