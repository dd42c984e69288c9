# Checks of the model that need no further query.

# log(1 / level) of each check.
check_surprise <- log(2e4)

# For sub-Gaussian noise of scale 1, a sum of squared deviations passes this with probability at
# most exp(-surprise) (Hsu, Kakade and Zhang, 2012, "A tail inequality for quadratic forms").
squares_limit <- function(freedom, surprise) freedom + 2 * sqrt(freedom * surprise) + 2 * surprise

check_model <- function(fit, report) {
  # Simulations draw means directly, and their sigma is right by construction.
  seen <- sum(report$freedom) > 0
  repeated <- if (seen) which(report$freedom > 0)
  squares <- report$squares[repeated]
  freedom <- report$freedom[repeated]
  noisy <- seen &&
    (sum(squares) > squares_limit(sum(freedom), check_surprise) ||
      any(squares > squares_limit(freedom, check_surprise + log(length(repeated)))))
  list(
    noise_ratio = if (seen) sqrt(sum(squares) / sum(freedom)) else NA_real_,
    noisy = noisy,
    misfits = fit$experts[far_from_both(fit, report)]
  )
}

# Positions of the experts whose mean on the deciding task is too far from either group's.
far_from_both <- function(fit, report) {
  details <- report$details
  tried <- which(details$expert_task == report$task - 1)
  if (length(tried) == 0) {
    return(integer())
  }
  mean <- details$expert_mean[tried]
  draws <- details$expert_draws[tried]
  if (is.null(details$limit_task)) {
    # Every expert has equally many draws, so a group's median is as good as an expert's mean.
    centre <- vapply(1:2, function(side) stats::median(mean[report$groups[tried] %in% side]), 0)
    if (anyNA(centre)) {
      return(integer())
    }
    reach <- rep(sqrt(2 * check_surprise / draws[1]), 2)
  } else {
    rows <- 2 * details$deciding + 1:2
    centre <- (details$limit_lower[rows] + details$limit_upper[rows]) / 2
    reach <- abs(details$limit_upper[rows] - centre)
  }
  # The 2 allows for the trials having stopped at a time of their own choosing.
  allowed <- sqrt(2 * (check_surprise + log(2 * length(tried)) + 2) / draws)
  tried[pmin.int(abs(mean - centre[1]) - reach[1], abs(mean - centre[2]) - reach[2]) > allowed]
}

misfit_notes <- function(checks) {
  c(
    if (isTRUE(checks$noisy)) {
      sprintf(
        "Repeated draws vary more than sigma allows (over all tasks, %.2f times sigma).",
        checks$noise_ratio
      )
    },
    if (length(checks$misfits) > 0) {
      sprintf(
        "Some experts fit neither group on the deciding task: %s.",
        some(quoted(checks$misfits))
      )
    }
  )
}

caveats <- function(fit) {
  as.character(c(
    if (fit$method$name == "once") "The labels rest on a fitted mixture model, not on a proof.",
    if (fit$method$name == "uniform") "Uniform sampling does not control its error rate.",
    if (fit$method$name == "halving") "Sequential Halving looks for a good arm, not for groups.",
    if (fit$source == "replay" && is_pac(fit$method)) {
      "Resampling a table gives no fresh observations, and its rows may differ within a group."
    },
    misfit_notes(fit$checks)
  ))
}

warn_of_misfit <- function(fit) {
  notes <- misfit_notes(fit$checks)
  if (length(notes) > 0) {
    caution(
      c(
        "The data contradict the model, so the guarantee does not apply.",
        x = "{notes}",
        i = "{.fn audit_groups} tests the assumptions on fresh queries."
      ),
      "model"
    )
  }
  fit
}
