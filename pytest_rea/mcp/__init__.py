"""`rea mcp`: the tools with which a coding agent authors tasks, and its Agent Skill."""
