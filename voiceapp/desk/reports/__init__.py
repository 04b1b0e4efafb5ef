"""The figures and charts of the reports page."""
