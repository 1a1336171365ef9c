"""Reading and editing ELF, PE and fat binaries, and walking their dependencies."""
