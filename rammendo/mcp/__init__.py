"""The MCP server: the judge as tools for a coding agent."""
