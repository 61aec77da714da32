"""Train a model, test it on unseen scenes and write a report."""

from gsiqa.cli.entry import train

if __name__ == "__main__":
    train()
