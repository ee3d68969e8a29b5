"""Opens the provider that a run's settings name. Each SDK takes seconds to import, so that waits until here."""

from rammendo.ask.providers.interface import BatchProvider, Provider
from rammendo.model.settings import AskSettings, ProviderName


def open_provider(ask: AskSettings) -> Provider:
    if ask.provider is ProviderName.OPENAI:
        from rammendo.ask.providers.chat_completions import ChatCompletions

        return ChatCompletions(ask)
    from rammendo.ask.providers.messages import Messages

    return Messages(ask)


def open_batch_provider(ask: AskSettings) -> BatchProvider:
    from rammendo.ask.providers.message_batches import MessageBatches

    return MessageBatches(ask)
