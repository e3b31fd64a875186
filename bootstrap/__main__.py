"""`python -m bootstrap` is the `bootstrap` command."""

from bootstrap.cli.app import main

if __name__ == "__main__":
    main()
