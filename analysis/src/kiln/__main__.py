"""`python -m kiln` is `kiln-analyze`."""

from .cli import main

raise SystemExit(main())
