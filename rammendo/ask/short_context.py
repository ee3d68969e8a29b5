"""Notices from an answer's usage that the server's context was too short for the question.

Ollama cuts such a question to its context, or to half of it, and says nothing. So the count of tokens is then a
round number, and less than the question can come to. Both are required, since a server may also count too few
because it leaves out what it had cached.
"""

import re

from rammendo.model.conversation import Conversation, TextPart
from rammendo.model.records import Answer

# Contexts are multiples of this, and a cut lands within a few tokens of one.
CONTEXT_STEP = 512
SLACK = 8
# Tokenizers split a text about here before they look anything up, so it has at least as many tokens as pieces.
PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d+|[^\w\s]+")
ADVICE = "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), and resume the run"


def why_context_was_short(conversation: Conversation, answer: Answer) -> str | None:
    if not answer.usage:
        return None
    read, written = answer.usage.prompt_tokens, answer.usage.output_tokens
    if _is_a_context_size(read) and read < (least := fewest_tokens(conversation)):
        return f"the server read only {read:,} tokens of a question that has at least {least:,}. {ADVICE}"
    stopped_early = answer.stop_reason == "max_tokens" and written < conversation.max_tokens - SLACK
    if stopped_early and _is_a_context_size(read + written):
        return f"the server's context of {read + written:,} tokens was full before the answer ended. {ADVICE}"
    return None


def fewest_tokens(conversation: Conversation) -> int:
    return sum(len(PIECE.findall(part.text)) for part in conversation.parts if isinstance(part, TextPart))


def _is_a_context_size(tokens: int) -> bool:
    nearest = max(round(tokens / CONTEXT_STEP), 1) * CONTEXT_STEP
    return abs(tokens - nearest) <= SLACK
