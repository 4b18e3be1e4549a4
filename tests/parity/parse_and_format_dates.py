from datetime import datetime

for text, layout in [
    ("09/Mar/2024:14:05:09 +0100", "%d/%b/%Y:%H:%M:%S %z"),
    ("Tue, 05 Nov 2024 08:00:00 GMT", "%a, %d %b %Y %H:%M:%S %Z"),
    ("March 3, 2023 7:45 PM", "%B %d, %Y %I:%M %p"),
]:
    moment = datetime.strptime(text, layout)
    print(moment, moment.strftime("%A %d %B %y, %I:%M %p, day %j"), f"{moment:%Y%m%d-%H%M%S.%f%z}")
