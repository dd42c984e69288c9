# Values that may stand for no answer.

usual_missing_codes <- c(outer(c(-1, 1), c(9, 77, 88, 97:99, 777, 888, 997:999, 9998:9999, 99999)))

# As genotyping tools, spreadsheets and services write them.
usual_missing_words <- "^([.?/|]+|--+|no.?call|#?n/a|nan|null|missing|undetermined|error|timeout)$"

warn_of_missing_codes <- function(values, tasks, reading) {
  if (identical(reading$na, character())) {
    return()
  }
  words <- is_word(values)
  if (all(words)) {
    values <- values[!duplicated(values)]
    words <- is_word(values)
    tasks <- rep(NA, length(values))
  }
  # Options have no scale of their own, and a number among words is far from them all.
  if (!is.null(reading$categorical)) {
    tasks <- replace(tasks, takes_words(reading, tasks), NA)
  }
  numbers <- if (any(words)) replace(unname(values), words, 0) else values
  codes <- c(far_codes(numbers, tasks), if (!any(words) && is_minus_one_a_code(values)) -1)
  odd <- grep(usual_missing_words, unique(names(values)[words]), TRUE, value = TRUE)
  codes <- c(codes, if (length(odd) > 0) odd)
  if (length(codes) > 0) {
    caution(
      "The value {some(codes)} looks like a code for a missing answer.",
      i = "If it is one, give {.code na = {deparse(codes)}}. If not, give {.code na = numeric()}."
    )
  }
}

# As beside 0 and 1, or beside ratings from 1. Beside 1 alone it is the other answer.
is_minus_one_a_code <- function(values) {
  # A few values show no pattern.
  if (length(values) < 10 || !any(values == -1, na.rm = TRUE)) {
    return(FALSE)
  }
  others <- setdiff(values, c(-1, NA, usual_missing_codes))
  setequal(others, 0:1) || length(others) %in% 2:10 && setequal(others, seq_along(others))
}

# The usual codes that lie far outside their tasks' other values.
far_codes <- function(values, tasks) {
  suspect <- values %in% usual_missing_codes
  if (!any(suspect)) {
    return(NULL)
  }
  rest <- !suspect & !is.na(values) & tasks %in% tasks[suspect]
  by_task <- split(values[rest], match(tasks[rest], unique(tasks[suspect])))
  ends <- vapply(by_task, range, numeric(2))
  own <- match(match(tasks[suspect], unique(tasks[suspect])), names(by_task))
  code <- values[suspect]
  width <- ends[2, own] - ends[1, own]
  # Few values say little of a task's range, so the range of all such tasks counts then.
  few <- lengths(by_task)[own] < 10 | width == 0
  width[few %in% TRUE] <- diff(range(ends, 0, 1))
  far <- pmax(ends[1, own] - code, code - ends[2, own]) > width * ifelse(abs(code) == 9, 1.5, 0.9)
  # A code is far wherever it occurs. A plain value is so only by chance.
  codes <- unique(code)
  codes[vapply(codes, function(one) isTRUE(mean(far[code == one], na.rm = TRUE) > 0.5), NA)]
}
