"""The memory's check of itself: findings, their history, and the repairs that they suggest."""
