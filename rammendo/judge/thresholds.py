"""Every number by which the judge decides, with its source or its reason."""

# --- Contrast. WCAG's own ratios are in checks/wcag.py.

# Blending rounds each channel, which moves a ratio by up to this much. axe also reports only two decimals.
CONTRAST_NOISE = 0.02
# Below this ratio a thing cannot be told from its ground at all.
INVISIBLE_CONTRAST = 1.05
# From this ratio a line or a letter can just be made out. Pale borders, such as #e5e7eb on white, have it.
MADE_OUT_CONTRAST = 1.2
# Black on white.
GREATEST_CONTRAST = 21.0
# Below this ratio a difference of colour is easily missed.
FAINT_CONTRAST = 1.5
# A focus ring of this ratio falls short of WCAG's, and is still plain to most eyes.
PLAIN_RING_CONTRAST = 2.0
# An icon or a line has clearly faded once it keeps less than this share of its ratio.
CLEARLY_FADED_SHARE = 0.75

# --- Size and sharpness

# Smaller text cannot be read on a common screen.
SMALLEST_TEXT_PX = 9
# In square pixels: the room that an average letter of that size takes in its line.
SMALLEST_LETTER_AREA = 45
# On its shorter side. A browser's own checkbox has 13 px, and the smallest icons in common use have 12.
SMALLEST_CONTROL_PX = 13
SMALLEST_PICTURE_PX = 12
# Shares of what could be seen before. Text gets less slack, because squeezed letters are soon unreadable.
LEAST_SIZE_SHARE = 0.5
LEAST_TEXT_SIZE_SHARE = 0.6
LEAST_IN_VIEW_SHARE = 0.7
LEAST_OPACITY_SHARE = 0.75
LEAST_SHARPNESS_SHARE = 0.4
# A picture that takes this many times its area pushes the page about.
MOST_PICTURE_GROWTH = 2
# In square pixels: about one small letter.
CLEARLY_SHOWN_AREA = 16
# Rounding and scroll bars make a page this much wider than its window.
OVERFLOW_SLACK_PX = 8
# Text is cut off once it loses this much of its length, which is about two letters.
LEAST_CUT_OFF_EM = 1
# About the height of a small laptop's window, so that a visitor can scroll to where it shows nothing.
LONG_BLANK_PX = 600

# --- Cues. Gaps are distances in Oklab, where CSS Color 4 takes 0.02 for a just noticeable difference.

# Thin strokes need a far larger gap than that: #555 and #666 are 0.06 apart, and read as one grey.
DISTINCT_INK_GAP = 0.07
# Areas need little more: white and #f3f3f3 are 0.036 apart.
DISTINCT_GROUND_GAP = 0.03
# A cue that was only just enough is not lost while it keeps this share of its gap.
LEAST_DIFFERENCE_SHARE = 0.5
# A tab or a step is small: a list item with a link, an icon, a label and a badge. A card is no such item.
MOST_ITEM_ELEMENTS = 8
MOST_ITEM_LEVELS = 3
# How many items of one row are compared, and how many of those that have the same markup.
MOST_ITEMS = 40
MOST_EQUAL_ITEMS = 3
# A group of a field and its icon draws the field's ring from at most so many levels up.
FOCUS_WRAPPER_LEVELS = 3

# --- Controls

# A skip link is among a page's first Tab stops. A logo or a notice about cookies may come before it.
SKIP_LINK_STOPS = 3
# A role or a state that moves to another element stays within so many levels, as from one item's link to the next's.
HANDOVER_LEVELS = 2
# How many controls are pressed to see whether one shows a block that is now hidden.
MOST_OPENERS = 4

# --- Pixels and colours. Distances are between sRGB channels of 0 to 255.

# Thin letters never reach their full colour. Below this share of it, they are not drawn as their styles say.
LEAST_INK_SHARE = 0.4
# Dithering and compression stay within this distance.
SAME_GROUND_DISTANCE = 8
# Anti-aliasing stays below this difference of grey.
REDRAWN_PIXEL_DIFFERENCE = 48
# A pixel of ink is covered once less than this share of it shows, and text is once this share of its pixels are.
LEAST_UNCOVERED_SHARE = 0.4
MOST_COVERED_SHARE = 0.3
# With less of its area in one colour, a ground is a picture or a gradient.
PLAIN_GROUND_SHARE = 0.3
# The least change between two states that a person notices.
NOTICEABLE_DISTANCE = 6
NOTICEABLE_ALPHA = 0.03

# --- What a remedy explains

# A darker or lighter shade of a colour drifts by up to this much in HSL's hue.
SAME_HUE_DEGREES = 40
# A colour with less chroma has no hue to keep. One with the larger amount is too colourful to turn grey unnoticed.
FAINT_CHROMA = 12
CLEAR_CHROMA = 64
# Text that still passes, and that a fix was not for, must keep this share of its contrast. A shared token moves it.
LEAST_BYSTANDER_CONTRAST_SHARE = 0.9
# An icon or a line that is below its ratio must keep this share, which is too small a fall to see.
LEAST_SHAPE_CONTRAST_SHARE = 0.97
# A field's edge or a focus ring that is below its ratio has no detail to lose, and moves with every shade around it.
LEAST_LINE_CONTRAST_SHARE = 0.85
# A thicker underline, or one further from its text, no longer reads as an underline.
LARGEST_UNDERLINE_PX = 6
# A line under a link redraws about one pixel for each pixel of its width. A dotted line redraws about a third.
LEAST_REDRAWN_SHARE = 0.3
# Twice the 24 px that WCAG 2.5.8 asks of a target. A larger step is a new design.
MOST_TARGET_GROWTH_PX = 48
# WCAG 1.4.4 asks for 200%.
LEAST_ZOOM = 2
# A tracking frame is a pixel or two wide, and the browser's border adds four.
UNSEEN_FRAME_PX = 6
# By difflib's ratio. It allows one wrong letter in the name of an ARIA attribute, or two in a long one.
MISSPELLING_SIMILARITY = 0.85
# Shorter filler words occur by chance inside ordinary words.
SHORTEST_COMPOUND_PART = 4

# --- Faithful copies

# Fonts are hinted a little differently from run to run, so the size of some text may differ by this much.
TEXT_SIZE_SLACK_PX = 3
TEXT_SIZE_SLACK_SHARE = 0.1

# --- Pairing two scans

# A scan's pages are loaded up to this long after it starts.
CLOCK_SLACK_MINUTES = 10

# --- Using a page. What is left out is counted in a note.

MOST_CONTROLS_NEAR_AN_EDIT = 12
# A broken script loses every effect, and this many say enough.
MOST_HARMS_BY_USE = 10

# --- How much is tried. What is left out keeps a fix from `verified`.

MOST_STATES = 400
# WCAG 1.4.10's narrowest window, and a large monitor.
NARROWEST_WINDOW_PX = 320
WIDEST_WINDOW_PX = 2560
MOST_WINDOW_SIZES = 8
# Screenshots are the dearest measurement: so many for the page at rest, and for all its other states together.
SHOTS_AT_REST = 6
SHOTS_IN_OTHER_STATES = 8
SHOTS_IN_ONE_STATE = 2
# Each takes four screenshots.
MOST_COVER_TESTS = 8
