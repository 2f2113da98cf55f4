"""Which tags are releases, and which changes each of them holds."""
