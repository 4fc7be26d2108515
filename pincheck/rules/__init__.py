"""Rule files: what signatures cannot say, and the known signatures of named revisions."""
