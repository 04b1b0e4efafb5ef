"""What hears, thinks and speaks."""
