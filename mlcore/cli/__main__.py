"""`python -m mlcore.cli` is the `labelweave` command."""

from mlcore.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
