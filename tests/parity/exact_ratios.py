from fractions import Fraction

print(Fraction(1920, 1080), Fraction("0.125") + Fraction(1, 3), Fraction(3.14159265).limit_denominator(200))
print(float(Fraction(2, 3) ** 2), round(Fraction(7, 2)), repr(Fraction(0.75)))
