"""Running a call's tools, and the caller's consent to those that change things."""
