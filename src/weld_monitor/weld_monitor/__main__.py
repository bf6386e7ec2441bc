import sys

from weld_monitor.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
