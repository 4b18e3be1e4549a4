from array import array

samples = array("h", [0, 1000, -1000])
samples.extend([5, 6])
copy = array("h")
copy.frombytes(samples.tobytes())
print(samples, copy[1:3].tolist(), samples.itemsize, max(copy), array("d", [0.5]) * 2)
