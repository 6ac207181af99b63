"""Word count on Spark, with mapper and reducer doing the work:  spark-submit wordcount.py INPUT OUTPUT"""

import shlex
import shutil
import sys

from pyspark import SparkContext


def tool(name: str, *args: str) -> str:
    """Returns a command line for RDD.pipe, which runs it with no shell and an empty PATH."""
    return shlex.join([shutil.which(name) or sys.exit(f"{name} is not on PATH"), *args])


source, output = sys.argv[1:]
with SparkContext(appName="wordcount") as spark:
    (
        spark.textFile(source, minPartitions=4)
        .pipe(tool("mapper", "words", "--combine"), checkCode=True)
        .keyBy(lambda line: line.partition("\t")[0])
        .partitionBy(3)
        .values()
        .pipe(tool("reducer", "--unsorted"), checkCode=True)
        .saveAsTextFile(output)
    )
