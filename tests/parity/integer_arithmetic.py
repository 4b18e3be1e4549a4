import math

print(2**100, math.factorial(25), math.comb(52, 5), math.gcd(84, 36), math.lcm(4, 6), math.isqrt(10**30))
print(-7 // 2, -7 % 3, divmod(7.5, 2), pow(3, 200, 1000), math.prod([2, 3, 4]))
print(int("ff", 16), int(" 1_000 "), bin(10), oct(0o755 & ~0o022), (1023).bit_length(), 1 << 70 >> 68)
