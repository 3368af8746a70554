"""Where visitors' uploads and decisions are kept, and how they change."""
