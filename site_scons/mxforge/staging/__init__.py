"""Which file goes to which package, and the files that only packages have."""
