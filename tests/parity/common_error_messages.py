record = {"items": [], "owner": None}
for attempt in [
    lambda: record["missing"],
    lambda: record["items"][0],
    lambda: record["owner"]["name"],
    lambda: record["owner"].get("name"),
    lambda: int("1.5"),
    lambda: float("n/a"),
    lambda: len(record["owner"]),
    lambda: 1 / len(record["items"]),
    lambda: 1 + "1",
    lambda: sorted([1, "a"]),
    lambda: list(record["owner"]),
]:
    try:
        attempt()
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
