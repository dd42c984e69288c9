max_size <- 1e7
max_count <- 2^53
max_cells_read <- 1e7
max_raw_answers <- 1e8

refuse <- function(arg, wanted, x) {
  fail("argument", "{.arg {arg}} must be {wanted}, not {describe(x)}.")
}

check_given <- function(absent, arg) {
  if (absent) fail("argument", "{.arg {arg}} is missing. It has no default.")
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

# R holds a range such as 1:1e9 in no memory, until it is looked at.
is_row_numbers <- function(x, arg) {
  check_limit(length(x), max_size, "{.code length({arg})}")
  is.numeric(x) && all(is.finite(x) & x >= 1 & x == floor(x))
}

check_count <- function(x, arg, low = 1, high = max_count) {
  check_given(missing(x), arg)
  if (!is_number(x) || x != floor(x) || x < low || x > high) {
    refuse(arg, paste("a whole number from", count_text(low), "to", count_text(high)), x)
  }
  as.double(x)
}

check_positive <- function(x, arg) {
  if (!is_number(x) || x <= 0) {
    refuse(arg, "a positive number", x)
  }
  as.double(x)
}

# `what` is a template. `...` has the remedies.
check_limit <- function(count, limit, what, ..., envir = parent.frame()) {
  if (count > limit) {
    figures <- paste0(" is ", count_text(count), ", but the limit is ", count_text(limit), ".")
    fail("limit", paste0(what, figures), ..., .envir = envir)
  }
}

check_size <- function(x, arg, low = 1) {
  if (is_number(x)) {
    check_limit(x, max_size, "{.arg {arg}}")
  }
  check_count(x, arg, low, max_size)
}

check_between <- function(x, arg, low = 0, high = 1, ends = FALSE) {
  check_given(missing(x), arg)
  if (!is_number(x) || !(x > low && x < high || ends && x %in% c(low, high))) {
    refuse(
      arg,
      sprintf(
        "a number %s %s %s %s",
        if (ends) "from" else "strictly between",
        low,
        if (ends) "to" else "and",
        high
      ),
      x
    )
  }
  as.double(x)
}

check_flag <- function(x, arg) {
  if (!isTRUE(x) && !isFALSE(x)) {
    refuse(arg, "TRUE or FALSE", x)
  }
  isTRUE(x)
}

check_string <- function(x, arg) {
  check_given(missing(x), arg)
  if (!rlang::is_string(x) || !nzchar(x)) {
    refuse(arg, "one string", x)
  }
  x
}

# Like match.arg(): an untouched default means its first choice.
check_choice <- function(x, arg, choices) {
  if (length(x) > 1 && identical(x, choices)) {
    return(choices[1])
  }
  if (!rlang::is_string(x, choices)) {
    refuse(arg, paste("one of", toString(quoted(choices))), x)
  }
  x
}

check_class <- function(x, arg, class, wanted) {
  check_given(missing(x), arg)
  if (!inherits(x, paste0("banditclust_", class)) || !is.list(x)) {
    refuse(arg, wanted, x)
  }
  x
}

check_finite <- function(x, arg) {
  check_given(missing(x), arg)
  if (!is.numeric(x) || length(x) == 0) {
    refuse(arg, "numeric and not empty", x)
  }
  if (!all(is.finite(x))) {
    fail(
      "argument",
      "{.arg {arg}} must be finite, but element {which(!is.finite(x))[1]} is
       {x[!is.finite(x)][1]}."
    )
  }
  storage.mode(x) <- "double"
  x
}

check_unused <- function(...) {
  if (...length() > 0) {
    unused <- setdiff(...names(), "")
    fail("argument", "There are unused arguments.", i = if (length(unused) > 0) "{.arg {unused}}")
  }
}

check_below_half <- function(x, arg) {
  if (!is_number(x) || x < 0 || x >= 0.5) {
    refuse(arg, "a share from 0 to less than 0.5", x)
  }
  as.double(x)
}

check_mistakes <- function(mistakes) check_below_half(mistakes, "mistakes")

# How many of so many `experts` may have a wrong label. A share such as 0.29 is stored as a little
# less.
allowed_mistakes <- function(mistakes, experts) floor((mistakes %||% 0) * experts * (1 + 1e-12))

# The share of delta for the trials of which some may fail. It saves nothing if only a few may.
lenient_share <- function(mistakes, experts) if (allowed_mistakes(mistakes, experts) >= 8) 0.5
