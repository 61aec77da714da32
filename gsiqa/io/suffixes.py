"""The kinds of file that stimuli and tables can be, by name alone."""

IMAGE_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".webp", ".avif", ".avifs"),
    *(".tif", ".tiff", ".bmp", ".dib", ".gif", ".qoi", ".tga", ".icb", ".vda", ".vst", ".psd"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".pfm", ".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"),
    *(".dds", ".blp", ".ftc", ".ftu", ".pcx", ".dcx", ".sgi", ".rgb", ".rgba", ".bw", ".ras"),
    *(".ico", ".icns", ".cur", ".xbm", ".xpm", ".im", ".msp", ".pxr", ".gbr", ".fit", ".fits"),
)
"""What Pillow decodes by itself. Written out, since `--help` cannot wait for its plugins. `.pcd`
is left out: beside renders it is a point cloud, and no Photo CD."""
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".y4m", ".mpg", ".mpeg", ".ts", ".mts"),
    *(".m2ts", ".wmv", ".flv", ".ogv", ".3gp", ".mxf", ".nut", ".ivf"),
)
UNDECODED_SUFFIXES = (
    *(".exr", ".hdr", ".jxl", ".jxr", ".heic", ".heif", ".dpx", ".pam", ".ktx", ".ktx2", ".bpg"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"),
    *(".yuv", ".h264", ".264", ".h265", ".265", ".hevc", ".h266", ".266", ".vvc"),
)
"""Pictures and videos that nothing here reads. They are found too, so that they can be named."""
MEDIA_SUFFIXES = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, *UNDECODED_SUFFIXES)
CODED_SUFFIX = ".gsvq"
"""What `gsiqa compress` writes."""
SPLAT_SUFFIXES = (".ply", ".splat", ".spz", ".sog", ".glb", ".gltf", ".ksplat", ".pt", CODED_SUFFIX)
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)


def without_suffix(name: str, suffixes: tuple[str, ...] = MEDIA_SUFFIXES) -> str:
    """Any other ending is part of the name, as in 'lambda_0.004'."""
    return name.rpartition(".")[0] if name.lower().endswith(suffixes) else name
