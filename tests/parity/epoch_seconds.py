import time

moment = time.gmtime(1700000000)
print(time.strftime("%Y-%m-%d %H:%M:%S", moment), moment.tm_yday, tuple(moment))
print(time.strptime("2024-03-09", "%Y-%m-%d").tm_wday)
started = time.perf_counter()
time.sleep(0.01)
print(time.perf_counter() > started, time.time() > 1700000000, time.monotonic() > 0)
