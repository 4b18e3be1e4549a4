import random

random.seed(42)
print(random.random(), random.randint(1, 100), random.choice("abcdef"), random.sample(range(100), 4))
generator, cards = random.Random("seed"), list(range(8))
generator.shuffle(cards)
print(cards, generator.choices("ab", weights=[9, 1], k=5), round(generator.gauss(0, 1), 9))
