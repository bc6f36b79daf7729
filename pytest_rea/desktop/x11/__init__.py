"""The X display: starting one, sending input, taking screenshots and listing windows."""
