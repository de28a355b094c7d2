"""What the tests share: scratch projects, the real client and the real tools."""
