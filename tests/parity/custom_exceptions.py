class BadRow(ValueError):
    def __init__(self, row):
        super().__init__(f"bad row {row!r}")
        self.row = row


def parse(row):
    try:
        return int(row)
    except ValueError as error:
        raise BadRow(row) from error


for row in ["12", "x"]:
    try:
        value = parse(row)
    except ValueError as error:
        print(type(error).__name__, error, error.args, error.row)
    else:
        print(value)
    finally:
        print("done", row)
