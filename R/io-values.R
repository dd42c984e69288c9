# Numbers as people type them.

spelled_values <- c("true" = 1, "false" = 0, "na" = NA, "n/a" = NA, "#n/a" = NA, "nan" = NA)

tidy_number_text <- function(x) gsub("\u2212", "-", tolower(as_utf8(trim(x))), fixed = TRUE)

is_text <- function(x) is.character(x) || is.factor(x)

is_blank <- function(x) if (is_text(x)) trim(x) %in% "" else logical(length(x))

# A spreadsheet keeps 15 digits.
same_value <- function(x, y) {
  ifelse(is.na(x) | is.na(y), is.na(x) & is.na(y), x == y | abs(x - y) <= 1e-12 * abs(x))
}

# As tidy text.
check_na <- function(na) {
  if (!is.null(na) && !is.numeric(na) && !is.character(na) && !identical(na, NA)) {
    refuse("na", "numbers or strings that stand for a missing value", na)
  }
  if (!is.null(na)) tidy_number_text(id_text(na[!is.na(na)]))
}

check_codes <- function(codes) {
  if (is.null(codes)) {
    return(NULL)
  }
  numbers <- (is.numeric(codes) || is.logical(codes)) && !any(is.infinite(codes))
  if (!numbers || !rlang::is_named(codes) || anyDuplicated(tidy_number_text(names(codes)))) {
    refuse("codes", "a number for each of some distinct words, as in `c(yes = 1, no = 0)`", codes)
  }
  stats::setNames(as.double(codes), tidy_number_text(names(codes)))
}

# What each known word stands for. The user's come first, and so prevail.
known_words <- function(reading) {
  c(stats::setNames(rep(NA, length(reading$na)), reading$na), reading$codes, spelled_values)
}

is_number_text <- function(text, marks) {
  grepl(sprintf("^[+-]?([0-9]+[%1$s]?[0-9]*|[%1$s][0-9]+)(e[+-]?[0-9]+)?$", marks), text)
}

holds_no_numbers <- function(x, reading) {
  if (!is_text(x)) {
    return(!is.numeric(x) && !is.logical(x))
  }
  words <- known_words(reading)
  text <- tidy_number_text(unique(x))
  text <- text[!text %in% c(NA, "", names(which(is.na(words))))]
  # "5%" and "$5" are numbers gone wrong, and must be refused rather than left out.
  like_number <- grepl("^\\W*[0-9][^a-z:/-]*$", text) | is_number_text(text, ".,")
  length(text) > 0 && !any(text %in% names(words) | like_number)
}

# A data frame's columns, one after another: each `value`, and whether it was `blank`.
read_values <- function(columns, rows, reading) {
  reading$dec <- reading$dec %||%
    decimal_mark(unlist(columns, use.names = FALSE), rep(rows, length(columns)), reading$sep)
  values <- lapply(seq_along(columns), function(j) {
    as_values(columns[[j]], rows, names(columns)[j], reading)
  })
  list(value = unlist(values), blank = unlist(lapply(columns, is_blank), use.names = FALSE))
}

# A column as doubles. Blank text becomes NA.
as_values <- function(x, rows, column, reading) {
  # scale() leaves a matrix of one column.
  if (NCOL(x) == 1 && (is.numeric(x) || is.logical(x))) {
    values <- if (inherits(x, "integer64")) as.double(id_text(x)) else as.double(x)
    return(recode_numbers(values, reading))
  }
  if (!is_text(x)) {
    fail("data", "Column {quoted(column)} must hold numbers, not {describe(x)}.")
  }
  text <- tidy_number_text(x)
  words <- known_words(reading)
  number <- is_number_text(text, reading$dec) & !text %in% names(words)
  bad <- !number & !text %in% c(NA, "", names(words))
  if (any(bad)) {
    fail(
      "data",
      c(
        "Column {quoted(column)} has text for a number in row {some(rows[bad])}:
         {some(unique(quoted(x[bad])))}.",
        i = "Write a plain number such as {paste0('1234', reading$dec, '5')}, TRUE or FALSE, or NA
             for an unavailable cell.",
        i = "Or say what the text means with {.arg codes} or {.arg na}, or leave out further header
             rows with {.arg skip_rows}."
      ),
      rows = rows[bad]
    )
  }
  values <- unname(words[match(text, names(words))])
  values[number] <- recode_numbers(as.double(chartr(",", ".", text[number])), reading)
  values
}

# Applies those of the user's codes that are numbers, however the table wrote them.
recode_numbers <- function(values, reading) {
  words <- known_words(reading)
  words <- words[is_number_text(names(words), ".")]
  if (length(words) > 0) {
    code <- match(values, as.double(names(words)))
    values[!is.na(code)] <- words[code[!is.na(code)]]
  }
  replace(values, is.nan(values), NA)
}

usual_missing_codes <- c(outer(c(-1, 1), c(9, 77, 88, 97:99, 777, 888, 997:999, 9998:9999, 99999)))

# Warns of a usual code for a missing value that lies far outside its tasks' other values.
warn_of_missing_codes <- function(values, tasks, reading) {
  suspect <- values %in% usual_missing_codes
  if (!any(suspect) || identical(reading$na, character())) {
    return()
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
  codes <- codes[vapply(
    codes,
    function(one) isTRUE(mean(far[code == one], na.rm = TRUE) > 0.5),
    NA
  )]
  if (length(codes) > 0) {
    caution(c(
      "The value {some(codes)} lies far from all others, like a code for a missing answer.",
      i = "If it is one, give {.code na = {deparse(codes)}}. If not, give {.code na = numeric()}."
    ))
  }
}

# The decimal mark of a file's values. A mark that might as well group thousands is not guessed.
decimal_mark <- function(text, rows, sep) {
  text <- tidy_number_text(text)
  marked <- lapply(c("." = ".", "," = ","), function(mark) {
    which(grepl(mark, text, fixed = TRUE) & is_number_text(text, mark))
  })
  marked <- marked[lengths(marked) > 0]
  if (length(marked) == 0) {
    return(".")
  }
  first <- vapply(marked, `[`, 1L, 1) # nolint: object_usage_linter. The messages use it.
  if (length(marked) == 2) {
    fail(
      "data",
      c(
        "The values mix decimal marks: {quoted(text[first[1]])} in row {rows[first[1]]}
                    and {quoted(text[first[2]])} in row {rows[first[2]]}.",
        i = "Use one mark throughout, and no thousands separator."
      )
    )
  }
  usual <- if (sep == ";") "," else "."
  if (names(marked) != usual && all(grepl("^[+-]?[1-9][0-9]{0,2}.[0-9]{3}$", text[marked[[1]]]))) {
    fail(
      "data",
      c(
        "{quoted(text[first])} in row {rows[first]} may have a decimal mark or a
                    thousands separator.",
        i = "Give the decimal mark as {.arg dec}, and remove any thousands separators."
      )
    )
  }
  names(marked)
}
