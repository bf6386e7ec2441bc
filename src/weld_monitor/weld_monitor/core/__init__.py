"""What every layer shares: evidence, decisions, the bus, errors and the types of a spec."""
