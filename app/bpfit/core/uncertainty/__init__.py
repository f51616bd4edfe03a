"""How far to trust a fit at each x. docs/trust.md gives the method."""
