"""What the failure of a rule means for a visitor, in plain words. Several rules can share one barrier."""

from rammendo.checks.rule import Barrier

SCREEN_READER = "use a screen reader"
LOW_VISION = "have low vision"
COLOUR_BLIND = "are colour-blind"
KEYBOARD = "use a keyboard"
VOICE = "use voice control"
DEAF = "are deaf or hard of hearing"
MOTOR = "have limited movement"
SLOW_READING = "need more time to read"

FAINT_TEXT = Barrier("Text is too faint to read", (LOW_VISION, COLOUR_BLIND))
COLOUR_ONLY_LINKS = Barrier("Links differ from the text only by colour", (COLOUR_BLIND, LOW_VISION))
UNDESCRIBED_IMAGES = Barrier("Images have no description", (SCREEN_READER,))
REPEATED_DESCRIPTION = Barrier("An image's description repeats the text beside it", (SCREEN_READER,))
UNNAMED_LINKS = Barrier("Links do not say where they lead", (SCREEN_READER, VOICE))
AMBIGUOUS_LINKS = Barrier("Links with the same name lead to different places", (SCREEN_READER,))
UNNAMED_BUTTONS = Barrier("Buttons do not say what they do", (SCREEN_READER, VOICE))
UNLABELLED_FIELDS = Barrier("Form fields have no label", (SCREEN_READER, VOICE))
SEVERAL_LABELS = Barrier("Form fields have several labels", (SCREEN_READER,))
NAME_DIFFERS = Barrier("A control's spoken name differs from its visible text", (VOICE,))
NO_AUTOFILL = Barrier("Browsers cannot fill in a field", (MOTOR,))
UNNAMED_METERS = Barrier("Progress bars do not say what they measure", (SCREEN_READER,))
UNNAMED_WIDGETS = Barrier("Widgets have no name", (SCREEN_READER,))
HIDDEN_STOPS = Barrier("The keyboard stops on things that are hidden", (SCREEN_READER, KEYBOARD))
WRONGLY_ANNOUNCED = Barrier("Elements are announced wrongly", (SCREEN_READER,))
NESTED_CONTROLS = Barrier("Controls lie inside other controls", (SCREEN_READER, KEYBOARD))
NO_LANDMARK = Barrier("Parts of the page cannot be jumped to", (SCREEN_READER,))
UNCLEAR_LANDMARKS = Barrier("The page's regions are hard to tell apart", (SCREEN_READER,))
NO_SKIPPING = Barrier("The navigation cannot be skipped", (KEYBOARD, SCREEN_READER))
WRONG_OUTLINE = Barrier("Headings give a wrong outline of the page", (SCREEN_READER,))
BROKEN_LISTS = Barrier("Lists are not announced as lists", (SCREEN_READER,))
WRONG_HEADERS = Barrier("Table cells lack the right headers", (SCREEN_READER,))
WRONG_LANGUAGE = Barrier("The text may be read aloud in the wrong language", (SCREEN_READER,))
NO_TITLE = Barrier("The page has no title", (SCREEN_READER,))
UNNAMED_FRAMES = Barrier("Frames do not say what they hold", (SCREEN_READER,))
MOUSE_ONLY = Barrier("Some content needs a mouse", (KEYBOARD,))
CONFUSING_KEYBOARD = Barrier("The keyboard moves in a confusing way", (KEYBOARD,))
UNSEEN_FOCUS = Barrier("Nothing shows where the keyboard is", (KEYBOARD,))
COVERED_FOCUS = Barrier("A pinned bar hides where the keyboard is", (KEYBOARD, LOW_VISION))
TRAPPED_FOCUS = Barrier("The keyboard gets stuck", (KEYBOARD, SCREEN_READER))
UNGUIDED_DIALOGS = Barrier("Dialogs do not take the keyboard with them", (KEYBOARD, SCREEN_READER))
UNTOLD_STATE = Barrier("Controls do not say whether they are open", (SCREEN_READER,))
NO_REFLOW = Barrier("Text does not fit a narrow or zoomed window", (LOW_VISION,))
NO_LARGER_TEXT = Barrier("Text cannot be made larger", (LOW_VISION,))
CUT_BY_SPACING = Barrier("Text is cut off when its spacing is widened", (LOW_VISION,))
FAINT_FIELDS = Barrier("Form fields are too faint to find", (LOW_VISION,))
NO_ZOOM = Barrier("The page cannot be zoomed", (LOW_VISION,))
FIXED_SPACING = Barrier("The text's spacing cannot be changed", (LOW_VISION,))
ONE_ORIENTATION = Barrier("The page works in one orientation only", (MOTOR,))
SMALL_TARGETS = Barrier("Controls are too small to hit", (MOTOR,))
NO_CAPTIONS = Barrier("Sound has no captions", (DEAF,))
AUTOPLAY = Barrier("Sound plays by itself", (SCREEN_READER,))
MOVING_CONTENT = Barrier("Content moves or reloads by itself", (SLOW_READING, LOW_VISION))
UNCHECKED_FRAME = Barrier("A frame could not be checked", ())
UNCHECKED_CONTENT = Barrier("Hidden content could not be checked", ())
