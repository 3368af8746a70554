"""All guessing: from tables and the choices of the user to a Schema, with its decisions and questions."""
