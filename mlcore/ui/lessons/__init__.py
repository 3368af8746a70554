"""The lessons of the Learn page. Each module defines `LESSON`."""
