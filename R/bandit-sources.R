# Whether a bandit is the one that a fit was run on. After add_experts(), it may be several.

# A fit that was given more experts lists them after its own, wherever the bandit has them.
as_seen_by <- function(bandit, fit) {
  # A scale that was read off a table would change with its new rows.
  if (isTRUE(bandit$sigma_from_range) && length(bandit$sigma) == length(fit$sigma)) {
    bandit$sigma <- fit$sigma
  }
  # It may lack all who came before some addition. A complete fit knows only where the first began.
  lacking <- which(!id_text(fit$experts) %in% id_text(bandit$experts))
  n <- length(fit$experts)
  ends <- c(
    n,
    if (is.null(fit$resume)) n - seq_along(fit$added),
    fit$resume$plan$additions$first - 1
  )
  is_start <- identical(lacking, seq_along(lacking)) && length(lacking) %in% ends
  bandit <- with_experts_first(bandit, fit$experts, if (is_start) length(lacking) else 0L)
  if (is_paid(bandit)) {
    bandit$absent <- max(bandit$absent, last_with_holes(fit))
  }
  bandit
}

has_holes <- function(bandit) {
  rows <- length(bandit$experts) - (bandit$absent %||% 0)
  !is.null(bandit$record) && length(bandit$record$expert) < as.double(rows) * length(bandit$tasks)
}

# A claim about a table rests on its holes, which a function would fill in. So no function is asked
# about the experts up to this one.
last_with_holes <- function(fit) {
  sources <- Filter(function(source) isTRUE(source$has_holes), fit_sources(fit))
  max(0L, vapply(sources, `[[`, 0L, "last"))
}

# Besides its experts and its answers.
is_same_kind <- function(fit, bandit) {
  all(
    identical(id_text(bandit$tasks), id_text(fit$tasks)),
    identical(bandit$sigma, fit$sigma),
    is_paid(bandit) == !is.null(fit$journal),
    identical(bandit_traits(bandit$kind)$caveat, bandit_traits(fit$source)$caveat)
  )
}

check_same_bandit <- function(fit, bandit) {
  same <- identical(id_text(bandit$experts), names(fit$groups)) &&
    is_same_kind(fit, bandit) &&
    has_same_answers(bandit, fit)
  if (!same) {
    fail(
      "argument",
      "{.arg bandit} is not the one that {.arg fit} was run on.",
      i = "It must be of the same kind, with the same experts, tasks, sigma and means or table."
    )
  }
}

# The tables or simulations that a fit has read, the latest last. Each had the experts after the
# first `absent` ones and up to the `last`, and has a `checksum`.
fit_sources <- function(fit) {
  latest <- list(
    absent = fit$resume$absent %||% 0L,
    last = length(fit$experts),
    checksum = fit$resume$bandit,
    has_holes = isTRUE(fit$resume$has_holes)
  )
  c(fit$resume$plan$sources, if (!is.null(latest$checksum)) list(latest))
}

# Those that a `bandit`, as seen by the fit, does not take the place of.
sources_beyond <- function(bandit, fit) {
  sources <- Filter(function(source) source$absent < (bandit$absent %||% 0), fit_sources(fit))
  if (length(sources) > 0) sources
}

# A function cannot be compared with anything.
has_same_answers <- function(bandit, fit) {
  absent <- bandit$absent %||% 0
  is_same <- function(source) {
    if (source$absent < absent) {
      return(source$last <= absent)
    }
    if (source$absent > absent || source$last < length(bandit$experts)) {
      order <- c(rep(NA, source$absent), (source$absent + 1):source$last)
      parts <- bandit_traits(bandit$kind)$reordered(bandit, order)
      bandit <- replace(bandit, names(parts), parts)
    }
    is_same_source(source$checksum, bandit)
  }
  is_paid(bandit) || all(vapply(fit_sources(fit), is_same, NA))
}

# A chat bandit has a checksum of each task's prompt. Other sources cannot be compared.
check_same_prompts <- function(stored, prompts, tasks, arg) {
  others <- tasks[stored != prompts]
  if (length(others) > 0) {
    fail(
      "argument",
      "{.arg bandit} has other prompts than {.arg {arg}} had, as for task
       {some(quoted(id_text(others)))}.",
      i = "Give the same prompts, in the same order or under the same names."
    )
  }
}
