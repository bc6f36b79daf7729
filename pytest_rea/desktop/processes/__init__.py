"""Starting and stopping process groups, and detecting when they are idle."""
