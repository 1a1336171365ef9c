"""What every stage needs: errors, files, processes, paths and the machine's resources."""
