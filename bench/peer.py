"""peer.py ENGINE [SQL]: runs SQL on DuckDB or ClickHouse, or Python on Polars, or with none prints the engine's version.

The seconds that the query took go to the file "elapsed", so that Python's start is not held against the engine.
peer.py serve does the same for each line of stdin, which is [ENGINE, FOLDER, SQL] in JSON, and answers each with a line.
"""

import functools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

VERSION = "SELECT version()"


def piped(name: str) -> bytes:
    """Returns a file as it comes from cat, through a pipe as large as Millrace makes it."""
    with subprocess.Popen(["cat", name], stdout=subprocess.PIPE, pipesize=1 << 20) as cat:
        assert cat.stdout is not None
        return cat.stdout.read(os.path.getsize(name))  # in one allocation


@functools.cache
def connect(engine: str) -> Callable[[str], str]:
    """Returns a function that runs SQL, and gives the first value of its result."""
    if engine == "duckdb":
        import duckdb

        connection = duckdb.connect()
        connection.execute("SET enable_progress_bar = false")
        connection.execute("SET enable_external_file_cache = false")  # each query starts from the files
        return lambda sql: str((connection.execute(sql).fetchone() or [""])[0])
    if engine == "polars":
        import polars

        def run(code: str) -> str:
            if code != VERSION:
                exec(code, {"pl": polars, "col": polars.col, "piped": piped})
            return str(polars.__version__)

        polars.LazyFrame({"a": [1]}).group_by("a").len().collect()  # starts its threads
        return run
    from chdb import session

    clickhouse = session.Session()
    cores = os.environ.get("CORES", os.cpu_count())
    clickhouse.query(f"SET max_threads = {cores}, max_parsing_threads = {cores}")
    return lambda sql: str(clickhouse.query(sql, "TSVRaw")).strip()


def serve() -> None:
    """Only the last line of each request is timed."""
    for request in sys.stdin:
        engine, folder, code = json.loads(request)
        before, _, timed = code.rpartition("\n")
        os.chdir(folder)
        try:
            run = connect(engine)
            run(before or VERSION)
            start = time.perf_counter()
            run(timed.replace("file('", f"file('{folder}/") if engine == "clickhouse" else timed)
            print(json.dumps({"seconds": time.perf_counter() - start}), flush=True)
        except Exception as error:  # each engine has its own kinds
            print(json.dumps({"error": str(error)}), flush=True)


def main(engine: str, sql: str = "") -> None:
    if engine == "serve":
        serve()
        return
    run = connect(engine)
    version = run(VERSION)  # this also ends the engine's own start
    if not sql:
        print(version.removeprefix("v"))
        return
    start = time.perf_counter()
    run(sql)
    Path("elapsed").write_text(f"{time.perf_counter() - start:.6f}s")


if __name__ == "__main__":
    main(*sys.argv[1:])
