import math

a, b = [1.0, 2.0, 3.0], [2.0, 0.5, 1.0]
print(round(math.fsum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b)), 9))
print(round(math.dist(a, b), 9), round(math.degrees(math.atan2(1, 2)), 9), math.isclose(0.1 + 0.2, 0.3))
print(
    math.ceil(101 / 20), math.floor(-0.5), math.log10(1000), math.log2(8), math.sqrt(2), math.isnan(math.nan)
)
