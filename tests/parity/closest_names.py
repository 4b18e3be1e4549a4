import difflib

print(difflib.get_close_matches("serach", ["search", "fetch", "research", "reach"]))
matcher = difflib.SequenceMatcher(None, "list_issues", "list_all_issue")
print(matcher.ratio(), matcher.get_opcodes())
