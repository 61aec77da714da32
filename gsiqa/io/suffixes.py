"""The kinds of file that stimuli and tables can be, by name alone."""

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".y4m")
MEDIA_SUFFIXES = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES)
CODED_SUFFIX = ".gsvq"
"""What `gsiqa compress` writes."""
SPLAT_SUFFIXES = (".ply", ".splat", CODED_SUFFIX)
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)


def without_suffix(name: str, suffixes: tuple[str, ...] = MEDIA_SUFFIXES) -> str:
    """Any other ending is part of the name, as in 'lambda_0.004'."""
    return name.rpartition(".")[0] if name.lower().endswith(suffixes) else name
