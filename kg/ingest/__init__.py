"""Find, fetch and stage sources: here, in a pool of processes, on Dask, or from GitHub."""
