"""What a pack declares about itself."""
