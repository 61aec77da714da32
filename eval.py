"""Evaluate checkpoints on a data set and write a report."""

from gsiqa.cli.entry import evaluate

if __name__ == "__main__":
    evaluate()
