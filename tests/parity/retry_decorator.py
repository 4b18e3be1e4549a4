import functools


def retry(times):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            for attempt in range(1, times + 1):
                try:
                    return function(*args, **kwargs)
                except (TimeoutError, ConnectionError) as error:
                    print(f"attempt {attempt}: {error!r}")

        return wrapper

    return decorate


failures = [TimeoutError("slow"), ConnectionResetError("reset")]


@retry(3)
def fetch(key, *, upper=False):
    """Fetches a key."""
    if failures:
        raise failures.pop()
    return key.upper() if upper else key


print(fetch("a", upper=True), fetch.__name__, fetch.__doc__)
