"""What product packs and system packs exchange with the Hub."""
