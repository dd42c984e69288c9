# The one door for stored studies, fits and checkpoints. docs/study-format.md describes the formats,
# and when a new one is needed.
stored_format <- 1L

# Element v takes what is stored, with any `plan` and `state`, from version v to v + 1.
upgrades <- list()

# Checks `stored` as of its own version, with `is_intact(stored)`, and brings it up to today's.
# `seal(stored)` renews its checksum.
upgrade <- function(stored, what, is_intact = function(stored) TRUE, seal = identity) {
  check_format(stored$format, what)
  if (!is_intact(stored)) {
    fail(
      "state",
      c(
        "The {what} is inconsistent: it was damaged, or edited by hand.",
        i = "Load an earlier copy, and change it only with the package's functions."
      )
    )
  }
  if (stored$format == stored_format) {
    return(stored)
  }
  for (step in upgrades[stored$format:(stored_format - 1)]) {
    stored <- step(stored)
  }
  stored$format <- stored_format
  seal(stored)
}

check_format <- function(format, what) {
  if (!is_number(format) || format < 1 || format != floor(format)) {
    fail("state", "The {what} has no format version.")
  }
  if (format > stored_format) {
    fail(
      "state",
      c(
        "The {what} has format version {format}, from a newer release of banditclust.",
        i = "This release reads up to version {stored_format}. Update the package."
      )
    )
  }
}
