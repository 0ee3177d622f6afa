"""One module a format. Each has `render(report, context) -> str`."""
