"""Sizes past which a page, frame or resource is refused. Each is well above what real sites need."""

DOCUMENT_BYTES = 25_000_000
ELEMENTS = 100_000
FRAMES = 100
FRAME_DEPTH = 8
RESOURCE_BYTES = 10_000_000
PAGE_RESOURCE_BYTES = 100_000_000
# A page's documents, scripts and API answers. A development server's bundle of icons can pass 10 MB.
RECORDED_BYTES = 25_000_000
RECORDING_BYTES = 100_000_000
RECORDED_RESPONSES = 2_000


def analysis_seconds(elements: int) -> float:
    """axe's own deadline for one frame. It grows with the page. --timeout applies only to loading."""
    return 20 + elements / 100


def mb(size: int) -> str:
    return f"{size // 1_000_000} MB"
