"""Numbers and long texts, as a person reads them."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.995 or amount == 0 else f"${amount:.4f}"


def cut(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[:longest]}… ({counted(len(text) - longest, 'more character')})"
