"""The source origin: acquire a tree, check it and the machine, then plan and run the jobs."""
