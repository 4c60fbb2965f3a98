"""Everything that writes a pack: from PPDB files, from bitext, from mined patterns and from users' ratings."""
