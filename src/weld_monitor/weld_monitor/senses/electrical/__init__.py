"""The power source sense: heat input, limits and arc stability."""
