"""The types that plugins and the gate share. `narness.api` is their public face."""
