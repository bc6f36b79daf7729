"""The results directory: series, runs, and the files that runs produced."""
