from datetime import timedelta

runs = [timedelta(seconds=95), timedelta(hours=26, minutes=3), timedelta(milliseconds=1500)]
total = sum(runs, timedelta())
print(total, total / len(runs), -runs[0], repr(runs[1]), total // timedelta(minutes=1))
hours, rest = divmod(int(total.total_seconds()), 3600)
print(f"{hours}h {rest // 60:02d}m {rest % 60:02d}s")
