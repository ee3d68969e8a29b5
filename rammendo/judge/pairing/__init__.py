"""Makes two scans of one page comparable: pairs their frames and nodes, and takes out what varies by itself."""
