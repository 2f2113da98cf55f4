"""`python -m kg`"""

from kg.cli import main

if __name__ == "__main__":  # The workers of kg serve load this file too.
    main()
