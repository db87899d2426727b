"""Two small networks that look closely at one object: in an image rectangle, or in a box among many views' points."""
