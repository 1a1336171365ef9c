"""Getting files from outside: archives, wheels and Debian packages."""
