"""The state graph."""
