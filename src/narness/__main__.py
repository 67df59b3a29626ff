from narness.cli import main

raise SystemExit(main())
