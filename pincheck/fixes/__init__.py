"""Works out how to port a use to today's pin, and applies the edits. A port is faithful or absent."""
