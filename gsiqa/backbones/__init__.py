"""Pretrained trunks that several networks share."""
