"""The server in a bundle: it hosts one application, and serves its screen and its files."""
