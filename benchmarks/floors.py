"""What a command cannot do without: its main library's import, and one reading of its input.

python floors.py LIBRARY [PATH...]
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from os import cpu_count
from pathlib import Path


def read(path: Path) -> None:
    if path.suffix == ".png":
        import_module("PIL.Image").open(path).load()
    elif path.suffix == ".csv":
        import_module("pandas").read_csv(path)
    elif path.suffix == ".mp4":
        for _ in import_module("av").open(path).decode(video=0):
            pass
    elif path.is_file():
        path.read_bytes()


if __name__ == "__main__":
    import_module(sys.argv[1])
    files = [file for path in map(Path, sys.argv[2:]) for file in (path, *path.rglob("*"))]
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(read, files))
