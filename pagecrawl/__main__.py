import gc
import sys


def main() -> int:
    """The command, as a process of its own."""
    # Importing and crawling make many objects that last, and hardly any cycles. Searching them
    # for garbage, also on the way out, would take a fifth of a short crawl's time.
    gc.set_threshold(100_000)
    from pagecrawl import cli

    try:
        return cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    sys.exit(main())
