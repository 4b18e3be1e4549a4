from dataclasses import dataclass


@dataclass
class Add:
    left: object
    right: object


@dataclass
class Negate:
    value: object


def evaluate(node):
    match node:
        case Add(left, right):
            return evaluate(left) + evaluate(right)
        case Negate(value=value):
            return -evaluate(value)
        case int() | float():
            return node


print(evaluate(Add(1, Negate(Add(2, 0.5)))), evaluate("x"))
