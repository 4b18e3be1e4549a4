"""Runs the same scripts through OneTool and Pegboard, and lists what differs. See docs/onetool.md."""
