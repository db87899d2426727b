"""What run.py times: the features, their inputs, and how each interface calls them."""
