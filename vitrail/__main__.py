from vitrail.cli import main

raise SystemExit(main())
