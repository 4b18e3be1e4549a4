import statistics

times = [120, 85, 430, 85, 99.5, 210, 150]
print(statistics.mean(times), statistics.median(times), statistics.mode(times), statistics.fmean(times))
print(
    round(statistics.stdev(times), 6), round(statistics.pvariance(times), 6), statistics.quantiles(times, n=4)
)
try:
    statistics.mean([])
except statistics.StatisticsError as error:
    print(error)
