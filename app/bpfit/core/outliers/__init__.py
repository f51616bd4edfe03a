"""Finding rows that are blunders beyond reasonable doubt. docs/best-fit.md gives the method."""
