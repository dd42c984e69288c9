# The noise scale and the bounds of the answers.

# One positive number, or one for each task.
check_scale <- function(x, arg, tasks) {
  check_given(missing(x), arg)
  if (!is.numeric(x) || !length(x) %in% c(1, length(tasks)) || !all(is.finite(x) & x > 0)) {
    refuse(arg, sprintf("one positive number, or one for each of the %d tasks", length(tasks)), x)
  }
  x <- drop(x)
  if (length(x) > 1) {
    return(as.double(in_order_of(x, tasks, arg)))
  }
  # Any other name is one that came along by the way, as from quantile().
  if (!is.null(names(x)) && length(tasks) > 1 && tolower(names(x)) %in% tolower(id_text(tasks))) {
    fail(
      "argument",
      "{.arg {arg}} has a value for task {quoted(names(x))} alone.",
      i = "Give one for each of the {length(tasks)} tasks, or one with no name for all."
    )
  }
  rep(as.double(x), length(tasks))
}

check_bounds <- function(bounds) {
  if (is.null(bounds)) {
    return(NULL)
  }
  is_pair <- is.numeric(bounds) && length(bounds) == 2 && NROW(bounds) == 2
  if (!is_pair || !is.finite(diff(bounds)) || diff(bounds) <= 0) {
    refuse("bounds", "two finite numbers, the lower first", bounds)
  }
  as.double(bounds)
}

# Each task's sigma, or NULL if nothing gives it.
noise_scale <- function(sigma, bounds, tasks) {
  if (!is.null(sigma)) {
    check_scale(sigma, "sigma", tasks)
  } else if (!is.null(bounds)) {
    rep(diff(bounds) / 2, length(tasks))
  }
}

# Which values may not be observations? NA may: it marks an unavailable cell.
out_of_bounds <- function(values, bounds) {
  bad <- is.infinite(values) | is.nan(values)
  if (is.null(bounds)) bad else bad | (!is.na(values) & (values < bounds[1] | values > bounds[2]))
}

bounds_text <- function(bounds) {
  if (is.null(bounds)) "finite" else sprintf("from %s to %s", bounds[1], bounds[2])
}

# Is nothing known of the noise but the bounds?
is_only_bounded <- function(sigma, bounds) is.null(sigma) && !is.null(bounds)

check_missing <- function(missing) check_choice(missing, "missing", c("close", "retry"))
