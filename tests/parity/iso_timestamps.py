from datetime import UTC, datetime, timedelta, timezone

created = datetime.fromisoformat("2024-02-28T23:30:00Z")
closed = datetime.fromisoformat("2024-03-01T08:15:30.250+05:30")
print(closed - created, (closed - created).total_seconds(), closed > created)
print(closed.astimezone(UTC).isoformat(timespec="seconds"), repr(created))
print(created.astimezone(timezone(timedelta(hours=-8))), created.timestamp())
print(datetime.fromtimestamp(1700000000123 / 1000, tz=UTC))
