from statistics import NormalDist, correlation, geometric_mean, linear_regression

weeks, users = [1, 2, 3, 4, 5], [10, 14, 19, 21, 30]
slope, intercept = linear_regression(weeks, users)
print(f"{slope:.3f} {intercept:.3f} {correlation(weeks, users):.4f} {geometric_mean(users):.4f}")
print(f"{NormalDist().inv_cdf(0.975):.4f} {NormalDist(100, 15).cdf(130):.4f}")
