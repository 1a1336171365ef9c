"""Where this package departs from Apache's. The patches of the recipe call these modules."""
