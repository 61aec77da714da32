"""Pretrained feature extractors that several networks share."""
