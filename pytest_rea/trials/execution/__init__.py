"""Scheduling trials and running them, locally or on a Dask cluster."""
