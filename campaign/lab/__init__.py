"""What people and instruments exchange with a campaign."""
