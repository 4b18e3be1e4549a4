import csv

sample = "name;age;city\nAda;36;London\nLin;41;Taipei\n"
dialect = csv.Sniffer().sniff(sample)
print(dialect.delimiter, csv.Sniffer().has_header(sample))
print(list(csv.reader(sample.splitlines(), dialect)))
print(list(csv.reader(['a, b, "c, d"'], skipinitialspace=True)))
