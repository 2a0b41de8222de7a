"""Each module here is the subcommand of the same name, with `-` for `_`.

Its docstring is the help. It defines `add_arguments(parser)` and `run(arguments)`, and raises
`InputError` on bad input. All are imported at start-up, so optional imports belong in `run`.
"""
