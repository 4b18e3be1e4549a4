import calendar

print(calendar.monthrange(2024, 2)[1], calendar.isleap(2100), calendar.month_name[9], calendar.day_abbr[0])
print([week[calendar.FRIDAY] for week in calendar.monthcalendar(2024, 5)])
print(calendar.timegm((2024, 1, 1, 0, 0, 0)))
print(calendar.month(2024, 2))
