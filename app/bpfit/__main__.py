import sys

from bpfit.cli import main

sys.exit(main())
