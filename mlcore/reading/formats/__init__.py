"""One reader per file format. Each turns bytes into a Table or a DeclaredHierarchy."""
