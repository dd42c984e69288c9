# The kind of noise that a run assumes. src/core/noise/ has the mathematics.

# Refuses a bandit that cannot have this `noise`.
check_noise <- function(noise, bandit, traits) {
  switch(
    noise,
    known = if (traits$needs_sigma && is.null(bandit$sigma)) refuse_no_sigma(traits),
    bounded = if (is.null(bandit$bounds)) {
      fail(
        "argument",
        "{.code noise = \"bounded\"} needs the least and the greatest possible answer.",
        i = "Give the bandit or the study its {.arg bounds}."
      )
    },
    estimated = check_may_be_gaussian(bandit)
  )
  noise
}

refuse_no_sigma <- function(traits) {
  fail(
    "argument",
    "The {traits$title} needs the scale of the noise.",
    i = "Give {.arg sigma} or {.arg bounds}, or use {.fn method_mixture}.",
    i = "For Gaussian noise of unknown scale, use
         {.code method_sequential(noise = \"estimated\")}."
  )
}

check_may_be_gaussian <- function(bandit) {
  traits <- bandit_traits(bandit$kind)
  if (!traits$may_be_gaussian) {
    fail(
      "argument",
      "{.code noise = \"estimated\"} is for Gaussian noise, but the bandit has {traits$title}.",
      i = "Leave out {.arg noise}, since a simulation's is known."
    )
  }
  # A table is resampled, so a value may also meet itself.
  record <- bandit$record
  if (!is.null(record)) {
    sizes <- as.double(diff(record$value_start))
    cell <- rep(seq_along(sizes), sizes)
    ties <- sum((2 * occurrence(cell, record$value) - 1) / sizes[cell]^2) / length(sizes)
    if (ties > most_ties) refuse_ties()
  }
}

# The core sees (answer - origin) / scale.
core_scale <- function(bandit, plan, traits) {
  tasks <- length(bandit$tasks)
  switch(
    plan$noise %||% "known",
    known = list(origin = 0, scale = if (traits$scaled(bandit)) bandit$sigma else rep(1, tasks)),
    bounded = list(origin = plan$bounds[1], scale = rep(diff(plan$bounds), tasks)),
    estimated = list(origin = 0, scale = rep(1, tasks))
  )
}
