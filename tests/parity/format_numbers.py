value = 1234567.891
print(f"{value:,.2f} {value:_.0f} {value:.3e} {value:.4g} {value:>15,.1f}| {-value:+.1f}")
print(f"{0.4567:.1%} {42:05d} {255:#x} {5:08b} {10**9:,} {3.0} {1e16} {1e-5} {0.1 + 0.2}")
print(round(2.5), round(2.675, 2), round(1250, -2), f"{0.5:.0f} {100.0:g} {12.34:.3}")
print([round(number / 1000, 2) for number in range(-3005, 3005, 10)], round(float("inf"), 1), round(1e300, 9))
