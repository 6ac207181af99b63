"""Prints the words of each key that has more than one."""

import sys
from itertools import groupby

records = (line.rstrip("\n").split("\t") for line in sys.stdin)
for letters, group in groupby(records, key=lambda record: record[0]):
    words = sorted({word for _, word in group})
    if len(words) > 1:
        print(letters, " ".join(words), sep="\t")
