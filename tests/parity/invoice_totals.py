from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

lines = [("19.99", 3), ("0.105", 10), ("1200", 1)]
net = sum(Decimal(price) * count for price, count in lines)
tax = (net * Decimal("0.075")).quantize(Decimal("0.01"), ROUND_HALF_UP)
print(net, tax, f"{net + tax:,.2f}", Decimal(1) / 3, repr(Decimal("1.500").normalize()), float(tax))
try:
    Decimal("n/a")
except InvalidOperation:
    print("not a number")
