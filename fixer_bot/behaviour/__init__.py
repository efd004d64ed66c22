"""What code does on inputs near those that it is really given, and where two trees differ on them."""
