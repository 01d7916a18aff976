"""Input beyond these limits is refused at once. They lie well above real use."""

UTTERANCE_S = 300
LOADED_SOUND_S = 7200  # `load` holds the whole sound in memory
STORY_S = 14_400
TOKEN_S = 10
TIME_S = 10_000_000  # any start or end within a recording
TABLE_ROWS = 5_000_000  # Common Voice has 1.9 million clips of one language
TABLE_BYTES = 1 << 30
ANNOTATION_BYTES = 50 << 20
LOWEST_RATE_HZ = 4000
HIGHEST_RATE_HZ = 768_000
GROUPS = 120  # in any comparison. The pairs grow with the square of this
FORMULA_CHARACTERS = 500
FORMULA_TERMS = 1000
FIXED_EFFECTS = 1000  # counting every level of a factor, and every cell of an interaction
RANDOM_VARIANCES = 60  # with their covariances
CROSSED_EFFECTS = 2500  # random effects outside the grouping that has most
CROSSED_PAIRS = 20_000_000  # those times the effects of that grouping
