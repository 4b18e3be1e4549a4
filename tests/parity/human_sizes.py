import math


def human(size):
    power = min(int(math.log(size, 1024)), 4) if size else 0
    return f"{size / 1024**power:.1f} {['B', 'KB', 'MB', 'GB', 'TB'][power]}"


print(*map(human, [0, 999, 1536, 5 * 2**20, 10**13]), sep=", ", end=".\n")
