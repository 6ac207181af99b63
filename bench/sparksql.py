"""Spark SQL's side of engines.go. It reads INPUT, and writes its answer to the folder OUTPUT.

spark-submit sparksql.py words FILE OUTPUT
spark-submit sparksql.py q03 FOLDER OUTPUT
"""

import sys

from pyspark.sql import SparkSession

WORDS = r"""
    SELECT concat_ws('\t', word, count(*)) FROM (SELECT explode(split(value, '\\s+')) AS word FROM {lines})
    WHERE word != '' GROUP BY word"""

Q03 = """
    SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
    FROM {lineitem} JOIN {orders} ON l_orderkey = o_orderkey JOIN {customer} ON o_custkey = c_custkey
    WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
    GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY revenue DESC, o_orderdate LIMIT 10"""

SCHEMAS = {
    "customer": "c_custkey INT, c1 STRING, c2 STRING, c3 STRING, c4 STRING, c5 STRING, c_mktsegment STRING, c7 STRING",
    "orders": "o_orderkey INT, o_custkey INT, o2 STRING, o3 STRING, o_orderdate DATE, o5 STRING, o6 STRING, o_shippriority INT, o8 STRING",
    "lineitem": "l_orderkey INT, l1 STRING, l2 STRING, l3 STRING, l4 STRING, l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2), "
    "l7 STRING, l8 STRING, l9 STRING, l_shipdate DATE, l11 STRING, l12 STRING, l13 STRING, l14 STRING, l15 STRING",
}


def main(work: str, source: str, output: str) -> None:
    spark = SparkSession.builder.config("spark.log.level", "WARN").getOrCreate()
    if work == "words":
        spark.sql(WORDS, lines=spark.read.text(source)).write.text(output)
    else:
        tables = {name: spark.read.csv(f"{source}/{name}.csv", schema, header=True) for name, schema in SCHEMAS.items()}
        spark.sql(Q03, **tables).write.csv(output, header=True)
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
