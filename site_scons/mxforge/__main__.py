import sys

from mxforge.cli import main

sys.exit(main())
