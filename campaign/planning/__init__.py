"""From predictions and a goal to the next batch."""
