"""Sizes past which narness refuses, each far above real use. docs/reference/limits.md states them."""

MB = 1024 * 1024

FILE_BYTES = 16 * MB
OUTPUT_BYTES = 256 * MB
PAYLOAD_BYTES = 64 * MB
STATE_BYTES = 8 * MB
