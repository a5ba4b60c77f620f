"""Where the tests come from. Each module lists cases and knows how to read their results."""
