import sys

from slu_allennlp.cli import main

if __name__ == "__main__":
    sys.exit(main())
