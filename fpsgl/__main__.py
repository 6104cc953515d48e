import sys

from fpsgl.cli import main

sys.exit(main())
