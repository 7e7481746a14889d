import gc
import sys


def main() -> int:
    """The command, as a process of its own."""
    # Importing and crawling make many objects that last, and hardly any cycles. Searching them
    # for garbage, also on the way out, would add 3% to the `postgresql` workload.
    gc.set_threshold(100_000)
    from pagecrawl import cli

    try:
        return cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    sys.exit(main())
