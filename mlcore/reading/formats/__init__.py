"""One reader per file format. Each turns bytes into a table or a hierarchy, and guesses no column's role."""
