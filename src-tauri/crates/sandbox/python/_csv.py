"""Stands in for RustPython's `_csv`, which cuts off quoted line breaks and ignores most dialect options."""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import IO

QUOTE_MINIMAL, QUOTE_ALL, QUOTE_NONNUMERIC, QUOTE_NONE, QUOTE_STRINGS, QUOTE_NOTNULL = range(6)
_START, _BARE, _QUOTED, _AFTER_QUOTE = range(4)
_dialects: dict[str, "Dialect"] = {}


class Error(Exception):
    pass


class Dialect:
    delimiter = ","
    quotechar: str | None = '"'
    escapechar: str | None = None
    doublequote = True
    skipinitialspace = False
    lineterminator = "\r\n"
    quoting = QUOTE_MINIMAL
    strict = False

    def __init__(self, dialect: object = None, **options: object) -> None:
        base = get_dialect(dialect) if isinstance(dialect, str) else dialect
        if base is None and "quoting" not in options and options.get("quotechar", "") is None:
            options["quoting"] = QUOTE_NONE
        for name in vars(Dialect):
            if not name.startswith("_"):
                setattr(self, name, options.pop(name, getattr(base, name, getattr(Dialect, name))))
        for name in options:
            raise TypeError(f"this function got an unexpected keyword argument {name!r}")
        for name in ("delimiter", "quotechar", "escapechar"):
            char = getattr(self, name)
            if (char is not None or name == "delimiter") and not (isinstance(char, str) and len(char) == 1):
                raise TypeError(f'"{name}" must be a 1-character string')
        if self.quoting not in range(6):
            raise TypeError('bad "quoting" value')
        if self.quotechar is None and self.quoting != QUOTE_NONE:
            raise TypeError("quotechar must be set if quoting enabled")


def register_dialect(name: str, dialect: object = None, **options: object) -> None:
    _dialects[name] = Dialect(dialect, **options)


def get_dialect(name: str) -> Dialect:
    if name not in _dialects:
        raise Error("unknown dialect")
    return _dialects[name]


def unregister_dialect(name: str) -> None:
    get_dialect(name)
    del _dialects[name]


def list_dialects() -> list[str]:
    return list(_dialects)


def field_size_limit(new_limit: int = 0) -> int:
    """Gives CPython's default. Only the run's memory limit bounds a field."""
    return 131072


def _any_of(*chars: str | None) -> re.Pattern[str]:
    return re.compile(f"([{re.escape(''.join(filter(None, chars)))}])")


class reader:
    def __init__(self, lines: "Iterable[str]", /, dialect: object = None, **options: object) -> None:
        self.dialect = rules = Dialect(dialect, **options)
        self.line_num = 0
        self._lines = iter(lines)
        self._quote = None if rules.quoting == QUOTE_NONE else rules.quotechar
        self._marks = _any_of(self._quote, rules.escapechar, rules.delimiter, "\r\n")
        self._converts = rules.quoting in (QUOTE_NONNUMERIC, QUOTE_STRINGS, QUOTE_NOTNULL)
        self._may_split = not (self._converts or rules.escapechar or rules.skipinitialspace)

    def __iter__(self) -> "reader":
        return self

    def __next__(self) -> list[object]:
        line = self._next_line()
        if line is None:
            raise StopIteration
        text = line.rstrip("\r\n")
        if not text:
            return []
        if self._may_split and (self._quote or "\n") not in text and "\n" not in text and "\r" not in text:
            return [*text.split(self.dialect.delimiter)]
        return self._parse(line)

    def _next_line(self) -> str | None:
        for line in self._lines:
            if not isinstance(line, str):
                kind = type(line).__name__
                raise Error(f"iterator should return strings, not {kind} (decode it first)")
            self.line_num += 1
            return line
        return None

    def _parse(self, line: str | None) -> list[object]:
        """Reads one record, and as many further lines as its quotes and escapes call for."""
        rules, quote = self.dialect, self._quote
        row: list[object] = []
        field, state, quoted, escaped = "", _START, False, False
        while line is not None:
            tokens = filter(None, self._marks.split(line))
            continues = False
            for token in tokens:
                if state == _START and rules.skipinitialspace and not (token := token.lstrip(" ")):
                    continue
                continues = escaped and token in "\r\n"
                if escaped:
                    field, escaped = field + token, False
                elif state == _QUOTED:
                    if token == quote:
                        state = _AFTER_QUOTE if rules.doublequote else _BARE
                    elif not (escaped := token == rules.escapechar):
                        field += token
                elif token == rules.delimiter:
                    row.append(field if quoted or not self._converts else self._convert(field))
                    field, state, quoted = "", _START, False
                elif token in "\r\n":
                    if "".join(tokens).strip("\r\n"):
                        raise Error("new-line character seen in unquoted field")
                elif token == quote and state != _BARE:
                    field, state, quoted = field + token if quoted else field, _QUOTED, True
                elif state == _AFTER_QUOTE and rules.strict:
                    raise Error(f"'{rules.delimiter}' expected after '{quote}'")
                else:
                    escaped = token == rules.escapechar and state != _AFTER_QUOTE
                    field, state = field if escaped else field + token, _BARE
            if escaped:
                field, escaped = field + "\n", False
            elif state != _QUOTED and not continues:
                break
            line = self._next_line()
        if line is None and rules.strict:
            raise Error("unexpected end of data")
        return [*row, field if quoted or not self._converts else self._convert(field)]

    def _convert(self, field: str) -> object:
        if not field:
            return "" if self.dialect.quoting == QUOTE_NONNUMERIC else None
        return field if self.dialect.quoting == QUOTE_NOTNULL else float(field)


class writer:
    def __init__(self, file: "IO[str]", /, dialect: object = None, **options: object) -> None:
        self.dialect = rules = Dialect(dialect, **options)
        self._write = file.write
        self._marks = _any_of(
            rules.quotechar, rules.escapechar, rules.delimiter, rules.lineterminator, "\r\n"
        )

    def writerow(self, row: "Iterable[object]") -> int:
        rules = self.dialect
        try:
            values = iter(row)
        except TypeError:
            raise Error(f"iterable expected, not {type(row).__name__}") from None
        fields = [self._field(value) for value in values]
        if fields == [""]:
            # Left bare, it would read as an empty row.
            if rules.quoting not in (QUOTE_MINIMAL, QUOTE_NONNUMERIC):
                raise Error("single empty field record must be quoted")
            fields = [f"{rules.quotechar}" * 2]
        return self._write(rules.delimiter.join(fields) + rules.lineterminator)

    def writerows(self, rows: "Iterable[Iterable[object]]") -> None:
        for row in rows:
            self.writerow(row)

    def _field(self, value: object) -> str:
        rules = self.dialect
        text = "" if value is None else str.__str__(value) if isinstance(value, str) else str(value)
        quoted = rules.quoting != QUOTE_MINIMAL and self._always_quotes(value)
        if self._marks.search(text):
            parts = self._marks.split(text)
            for index in range(1, len(parts), 2):
                mark = parts[index]
                is_quote = mark == rules.quotechar
                if (
                    rules.quoting == QUOTE_NONE
                    or mark == rules.escapechar
                    or is_quote
                    and not rules.doublequote
                ):
                    if rules.escapechar is None:
                        raise Error("need to escape, but no escapechar set")
                    parts[index] = rules.escapechar + mark
                else:
                    parts[index], quoted = mark * 2 if is_quote else mark, True
            text = "".join(parts)
        return f"{rules.quotechar}{text}{rules.quotechar}" if quoted else text

    def _always_quotes(self, value: object) -> bool:
        quoting = self.dialect.quoting
        if quoting == QUOTE_NONNUMERIC:
            return not (hasattr(value, "__float__") or isinstance(value, complex))
        if quoting == QUOTE_STRINGS:
            return isinstance(value, str)
        return quoting == QUOTE_ALL or quoting == QUOTE_NOTNULL and value is not None
