users = [{"id": 1, "name": "Ada"}, {"id": 2, "name": "Lin"}]
orders = [{"user": 2, "total": 9.5}, {"user": 3, "total": 1}, {"user": 2, "total": 0.25}]
by_id = {user["id"]: user for user in users}
print([{**order, "name": by_id.get(order["user"], {}).get("name", "?")} for order in orders])
print(next((user for user in users if all(order["user"] != user["id"] for order in orders)), None))
