"""One Python file as plain facts. Function signatures and bodies are lowered only on demand."""
