"""Plain data that every layer shares. Structs, because dataclasses cost a millisecond each at start-up."""
