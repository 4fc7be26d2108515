"""What the findings on pins share."""

from pincheck.model.finding import Finding, Severity
from pincheck.model.pin import Pin
from pincheck.model.span import Span


def on_pin(code: str, severity: Severity, pin: Pin, message: str, **notes: str) -> Finding:
    return Finding(code, severity, pin.span or Span("--pin"), message, pin.package, notes=tuple(notes.items()))


def written(pin: Pin) -> str:
    return f"{pin.package} {pin.label}  {pin.span or '--pin'}"
