from datetime import date, timedelta

start, end = date(2024, 12, 23), date(2025, 1, 6)
days = [start + timedelta(days=n) for n in range((end - start).days)]
print(sum(day.weekday() < 5 for day in days), days[-1], tuple(days[8].isocalendar()))
print(sorted({day.strftime("%G-W%V") for day in days}))
print(end.replace(day=1) - timedelta(days=1), date.fromisocalendar(2024, 10, 1))
