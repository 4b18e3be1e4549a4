from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

meeting = datetime(2024, 3, 9, 9, tzinfo=ZoneInfo("America/New_York"))
for zone in ["Europe/London", "Asia/Kolkata", "Australia/Sydney", "UTC"]:
    print(meeting.astimezone(ZoneInfo(zone)).strftime("%a %H:%M %Z %z"))
print((meeting + timedelta(days=1)).astimezone(UTC), meeting.utcoffset(), meeting.tzinfo)
try:
    ZoneInfo("Mars/Olympus")
except ZoneInfoNotFoundError as error:
    print(error)
