import itertools
import operator
from functools import reduce

daily = [3, 5, 2, 8]
print(list(itertools.accumulate(daily)), list(itertools.accumulate(daily, max, initial=4)))
print([b - a for a, b in itertools.pairwise(daily)], reduce(operator.mul, daily))
print(list(itertools.chain.from_iterable([[1], [2, 3]])), list(itertools.zip_longest("ab", [1], fillvalue=0)))
print(list(itertools.takewhile(lambda n: n != 2, daily)), list(itertools.starmap(operator.sub, [(5, 2)])))
