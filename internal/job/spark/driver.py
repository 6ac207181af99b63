"""The Spark side of streamjob: it answers requests for files, and runs steps.

streamjob starts it with spark-submit, and sends it one JSON object a line over a socket. It knows nothing of pipes
or rows. A step's tasks are streamjob again, which Spark feeds with the Java RDD's pipe, so no line passes through
Python. Lines travel as Latin-1, in which every byte is a character, and so survive whatever they hold.

Before its split, a map task gets a line that says where the split lies. A task prints three kinds of line:

    KEY TAB BYTES   a block of rows; the key starts with its reducer's number, and sorts it among the others
    #TEXT           its counters, which reach streamjob by way of the first reducer
    !TEXT           why it has failed, which Spark's pipe would leave out of its exception
"""

import functools
import json
import queue
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as f

LATIN_1 = "ISO-8859-1"
FEWEST_SPLITS = 32
ROW_BITS = 33  # of monotonically_increasing_id, below the partition's number
BUCKET_AT, BUCKET_DIGITS = 5, 5  # in a block's key, from 1
# In the order in which they can be undone.
ESCAPES = [("\x1e", "\n"), ("\x1fa", "\r"), ("\x1fb", "\x1e"), ("\x1fc", "\x1f")]

Json = dict[str, Any]


class Driver:
    """Its public methods are the requests."""

    def __init__(self) -> None:
        self.spark = SparkSession.builder.appName("streamjob").config("spark.log.level", "WARN").getOrCreate()
        self.context = self.spark.sparkContext
        self.jvm: Any = self.context._jvm
        self.hadoop: Any = self.context._jsc.hadoopConfiguration()
        self.usual_split = int(self.spark._jsparkSession.sessionState().conf().filesMaxPartitionBytes())

    def _path(self, name: str) -> tuple[Any, Any]:
        path = self.jvm.org.apache.hadoop.fs.Path(name)
        return path.getFileSystem(self.hadoop), path

    def configure(self, properties: dict[str, str]) -> None:
        for name, value in properties.items():
            self.hadoop.set(name, value)

    def find(self, pattern: str) -> list[Json] | None:
        """Returns the files and folders that a pattern matches, and all under them, or None if there are none."""
        system, path = self._path(pattern)

        def walk(statuses: Any, below: list[str] | None) -> Iterator[Json]:
            for name, status in sorted(((s.getPath().getName(), s) for s in statuses), key=lambda pair: pair[0].encode()):
                names = [] if below is None else [*below, name]
                is_folder = status.isDirectory()
                yield {
                    "path": status.getPath().toString(),
                    "below": "/".join(names),
                    "folder": is_folder,
                    "size": status.getLen(),
                    "stamp": str(status.getModificationTime()),
                }
                if is_folder:
                    yield from walk(system.listStatus(status.getPath()), names)

        matches = system.globStatus(path)
        return [entry for match in matches for entry in walk([match], None)] if matches else None

    def fetch(self, source: str, start: int, length: int, target: str) -> None:
        """Copies a part of a file to this machine."""
        system, path = self._path(source)
        stream = system.open(path)
        stream.seek(start)
        copy = self.jvm.java.io.FileOutputStream(target)
        bounded = self.jvm.org.apache.commons.io.input.BoundedInputStream(stream, length)
        self.jvm.org.apache.hadoop.io.IOUtils.copyBytes(bounded, copy, self.hadoop, True)

    def rename(self, source: str, target: str) -> None:
        system, path = self._path(source)
        if not system.rename(path, self._path(target)[1]):
            raise OSError(f"cannot rename {source} to {target}")

    def remove(self, name: str) -> None:
        system, path = self._path(name)
        system.delete(path, True)

    def touch(self, name: str) -> None:
        system, path = self._path(name)
        system.create(path).close()

    def ship(self, name: str) -> None:
        self.context.addFile(name)

    def run(self, step: Json) -> list[str]:
        """Runs a step, and returns its tasks' counters."""
        self.context.setJobDescription(step["title"])
        shares = [self._read(step)] if step["inputs"] else []
        if step["empty"]:
            shares.append(self.spark.range(1, numPartitions=1).select(f.lit("0 0 0 " + step["empty"]).alias("value")))
        lines = self._pipe(functools.reduce(DataFrame.union, shares), step["map"], step["env"])
        if step["reducers"] > 0:
            lines = self._pipe(self._exchange(lines, step["reducers"]), step["reduce"], step["env"])
        counters, is_counter = Observation(), f.col("value").startswith("#")
        lines = lines.observe(counters, f.collect_list(f.when(is_counter, f.col("value"))).alias("lines")).where(~is_counter)
        try:
            self._write(lines, step)
        except Exception:
            self._wait_for_tasks()
            raise
        return list(counters.get["lines"])

    def _read(self, step: Json) -> DataFrame:
        """Returns the input's lines, with one split in each partition and its place on top."""
        # The size must not rest on the executors of the moment, since two steps that read a file of CSV must cut it alike.
        stored = sum(system.getContentSummary(path).getLength() for system, path in map(self._path, step["earlier"]))
        even = 1 + (step["bytes"] + stored) // FEWEST_SPLITS
        size = max(step["least_split"], step["split"] or min(self.usual_split, even))
        self.spark.conf.set("spark.sql.files.maxPartitionBytes", str(size))
        self.spark.conf.set("spark.sql.files.openCostInBytes", str(size))  # so that no second split fits a partition
        self.spark.conf.unset("spark.sql.files.maxPartitionNum")
        text = self.spark.read.text(step["inputs"], lineSep="\n", recursiveFileLookup=True)
        line = f.decode(f.col("value").cast("binary"), LATIN_1)
        place = f.concat_ws(" ", f.spark_partition_id(), *(f"_metadata.file_{fact}" for fact in ("block_start", "block_length", "path")))
        is_first = f.monotonically_increasing_id().bitwiseAND((1 << ROW_BITS) - 1) == 0
        return text.select(f.when(is_first, f.concat(place, f.lit("\n"), line)).otherwise(line).alias("value"))

    def _pipe(self, lines: DataFrame, command: list[str], env: dict[str, str]) -> DataFrame:
        # An executor has the shipped files in its working folder, unless it is the driver itself.
        is_local = self.context._jsc.sc().isLocal()
        folder = self.jvm.org.apache.spark.SparkFiles.getRootDirectory() if is_local else "."
        argv = ["sh", "-c", 'cd "$0" && exec "$@"', folder, *command]
        strings = getattr(lines._jdf, "as")(self.jvm.org.apache.spark.sql.Encoders.STRING())
        shares = strings.toJavaRDD()
        env = {**env, "mapreduce_job_maps": str(shares.getNumPartitions())}
        printed, value = self._frame(shares.pipe(argv, env, False, 1 << 16, LATIN_1)), f.col("value")
        return printed.select(f.when(value.startswith("!"), f.raise_error(value)).otherwise(value).alias("value"))

    def _frame(self, strings: Any) -> DataFrame:
        dataset = self.spark._jsparkSession.createDataset(strings.rdd(), self.jvm.org.apache.spark.sql.Encoders.STRING())
        return DataFrame(dataset.toDF(), self.spark)

    def _exchange(self, blocks: DataFrame, reducers: int) -> DataFrame:
        """Moves each block to the partition that its key names. An Integer is its own hash, which a DataFrame's is not."""
        value, sql = f.col("value"), self.jvm.org.apache.spark.sql
        bucket = f.when(value.startswith("#"), 0).otherwise(f.conv(f.substring(value, BUCKET_AT, BUCKET_DIGITS), 16, 10).cast("int"))
        pairs = getattr(blocks.select(bucket, value)._jdf, "as")(sql.Encoders.tuple(sql.Encoders.INT(), sql.Encoders.STRING()))
        keyed = self.jvm.org.apache.spark.api.java.JavaPairRDD.fromJavaRDD(pairs.toJavaRDD())
        moved = keyed.partitionBy(self.jvm.org.apache.spark.HashPartitioner(reducers)).values()
        return self._frame(moved).sortWithinPartitions(f.substring_index(value, "\t", 1))

    def _write(self, lines: DataFrame, step: Json) -> None:
        """Writes a part for each partition: its lines as they are or, in a last step, the bytes that they hold."""
        value: Column = f.col("value")
        if step["terminator"]:
            value = f.expr("substring(value, instr(value, chr(9)) + 1)")
            for escape, byte in ESCAPES:
                value = f.replace(value, f.lit(escape), f.lit(byte))
        data = lines.select(f.encode(value, LATIN_1).cast("string"))
        data.write.option("maxRecordsPerFile", 0).text(step["output"], step["compression"], step["terminator"] or "\n")
        if not step["terminator"] and step["reducers"] != 1:  # later steps read the folder, and need no name
            return
        system, folder = self._path(step["output"])
        for status in system.listStatus(folder):
            name = status.getPath().getName()
            if name.startswith("part-"):  # like part-00003-UUID-c000.txt.gz
                plain = "part-" + name.split("-")[1] + step["suffix"] + name.rpartition(".txt")[2]
                self.rename(status.getPath().toString(), f"{step['output']}/{plain}")

    def _wait_for_tasks(self) -> None:
        """Gives the tasks of a failed job time to end, so that none makes its folder again once that has been removed."""
        tracker, deadline = self.context._jsc.sc().statusTracker(), time.monotonic() + 10
        while time.monotonic() < deadline and any(e.numRunningTasks() for e in tracker.getExecutorInfos()):
            time.sleep(0.1)


def serve(address: str) -> None:
    """Answers requests until streamjob hangs up. An empty line, or its hanging up, ends the step that is running."""
    line = socket.socket(socket.AF_UNIX)
    line.connect(address)
    driver = Driver()
    requests: queue.Queue[bytes | None] = queue.Queue()

    def listen() -> None:
        for request in line.makefile("rb"):
            if request.strip():
                requests.put(request)
            else:
                driver.context.cancelAllJobs()
        driver.context.cancelAllJobs()
        requests.put(None)

    threading.Thread(target=listen, daemon=True).start()
    while request := requests.get():
        name, arguments = json.loads(request)
        method: Callable[..., Any] = getattr(driver, name)
        try:
            answer = {"result": method(*arguments)}
        except Exception as error:  # streamjob words it for the user
            answer = {"error": str(error) or repr(error)}
        line.sendall(json.dumps(answer).encode() + b"\n")
    driver.spark.stop()


if __name__ == "__main__":
    serve(sys.argv[1])
