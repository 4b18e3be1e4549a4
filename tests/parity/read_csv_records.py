import csv
import io

text = 'name,note,qty\r\nbolt,"M4, zinc",10\r\nnut,"says ""hi""\nand more",\r\n\r\nwasher,,3,extra\r\n'
reader = csv.DictReader(io.StringIO(text))
for row in reader:
    print(row)
print(reader.fieldnames)
print(list(csv.reader(["a\tb c\t", "1\t2\t3"], delimiter="\t")))
