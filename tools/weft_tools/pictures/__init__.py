"""Each module here draws one kind of picture, as a matplotlib figure."""
