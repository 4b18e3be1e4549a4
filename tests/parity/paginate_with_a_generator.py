from itertools import islice


def fetch(cursor):
    print("fetching", cursor)
    return {"items": list(range(cursor, cursor + 3)), "next": cursor + 3 if cursor < 9 else None}


def everything():
    cursor = 0
    try:
        while cursor is not None:
            page = fetch(cursor)
            yield from page["items"]
            cursor = page["next"]
    finally:
        print("closed")


items = everything()
while batch := list(islice(items, 5)):
    print(batch)
