"""A server that does not set a model's thinking apart leaves it at the start of the text."""

import re

from rammendo.model.conversation import Conversation

TAGS = (("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>"), ("[THINK]", "[/THINK]"))


def without_thinking(text: str, question: Conversation) -> str:
    asked = "\n".join(turn.text for turn in question.turns)
    for opening, closing in TAGS:
        # Some chat templates write the opening tag themselves, so the text has only the closing one.
        # Where the page holds that tag too, only one on a line of its own ends the thinking.
        end = rf"(?m)^{re.escape(closing)}$" if closing in asked else re.escape(closing)
        if found := re.search(end, text):
            return text[found.end() :].lstrip()
        if text.lstrip().startswith(opening):
            return text.partition(closing)[2].lstrip()
    return text
