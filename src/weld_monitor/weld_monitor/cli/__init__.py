"""The weld command: one module a subcommand."""
