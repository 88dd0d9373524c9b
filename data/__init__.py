"""Files that ship with wugbench. README.md gives the origin and licence of each."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
