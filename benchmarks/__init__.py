"""Side-by-side speed measurements. They are not part of the installed package."""
