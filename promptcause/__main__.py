import sys

from promptcause.cli import main

sys.exit(main())
