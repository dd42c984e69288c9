# Numbers as people type them.

spelled_values <- c("true" = 1, "false" = 0, "na" = NA, "n/a" = NA, "#n/a" = NA, "nan" = NA)

tidy_number_text <- function(x) {
  x <- as.character(x)
  untidy <- which(!is_number_text(x, ".,"))
  tidied <- on_distinct(x[untidy], function(text) {
    gsub("\u2212", "-", tolower(as_utf8(trim(text))), fixed = TRUE)
  })
  replace(x, untidy, tidied)
}

is_text <- function(x) is.character(x) || is.factor(x)

is_blank <- function(x) if (is_text(x)) !nzchar(trim(x)) else logical(length(x))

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
  spelled <- spelled_values[reading$spells_na | !is.na(spelled_values)]
  c(stats::setNames(rep(NA, length(reading$na)), reading$na), reading$codes, spelled)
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

# A data frame's columns, one after another: each `value`, and whether it was `blank`. Each has its
# place in `rows` and `tasks`.
read_values <- function(columns, rows, tasks, reading) {
  own <- function(j) (j - 1) * nrow(columns) + seq_len(nrow(columns))
  amounts <- function() {
    texts <- lapply(unname(columns), function(x) if (is_text(x)) tidy_number_text(x))
    replace(unlist(texts), takes_words(reading, tasks), "")
  }
  reading$dec <- reading$dec %||% decimal_mark(amounts(), columns, rows, reading$sep)
  values <- lapply(seq_along(columns), function(j) {
    as_values(columns[[j]], rows[own(j)], names(columns)[j], tasks[own(j)], reading)
  })
  blank <- lapply(unname(columns), function(x) {
    if (is_text(x)) is_blank(x) else logical(nrow(columns))
  })
  list(value = unlist(values), blank = unlist(blank))
}

# A column from haven as a plain one. SPSS's codes for no answer hold even if haven is not loaded.
without_labels <- function(x) {
  plain <- as.vector(unclass(x))
  range <- attr(x, "na_range") %||% c(NA, NA)
  replace(plain, which(plain %in% attr(x, "na_values") | plain >= range[1] & plain <= range[2]), NA)
}

# A column as doubles. Blank text becomes NA.
as_values <- function(x, rows, column, tasks, reading) {
  # scale() leaves a matrix of one column.
  if (NCOL(x) == 1 && any(is.numeric(x), is.logical(x))) {
    values <- if (inherits(x, "integer64")) as.double(id_text(x)) else as.double(x)
    # A class may take more for missing than its numbers show.
    return(recode_numbers(if (is.object(x)) replace(values, c(is.na(x)), NA) else values, reading))
  }
  if (!is_text(x)) {
    fail("data", "Column {quoted(column)} must hold numbers, not {describe(x)}.")
  }
  # A large table has few different texts, and each is read once.
  x <- as.character(x)
  chosen <- if (!is.null(reading$categorical)) takes_words(reading, tasks)
  kind <- if (any(chosen) && !all(chosen)) row_key(x, chosen) else row_key(x)
  first <- match(seq_len(max(kind, 0)), kind)
  read <- text_values(x[first], chosen[first], reading)
  if (any(read$bad)) {
    bad <- read$bad[kind]
    fail(
      "data",
      "Column {quoted(column)} has text for a number in row {some(rows[bad])}:
       {some(unique(quoted(x[bad])))}.",
      i = "Write a plain number such as {paste0('1234', reading$dec, '5')}, TRUE or FALSE, or NA
           for an unavailable cell.",
      i = "Or say what the text means with {.arg codes}, {.arg na} or {.arg categorical}, or leave
           out further header rows with {.arg skip_rows}.",
      rows = rows[bad]
    )
  }
  read$value[kind]
}

# Each text's `value`, and whether it is `bad` for having none. `chosen` says which are answers to
# categorical tasks, and is NULL if there are no such tasks.
text_values <- function(x, chosen, reading) {
  text <- tidy_number_text(x)
  words <- c(known_words(reading), NA, NA)
  word <- match(text, c(utils::head(names(words), -2), "", NA))
  number <- is.na(word) & is_number_text(text, reading$dec)
  # Where only some tasks are categorical, words on the others are refused later.
  option <- if (!is.null(chosen)) ifelse(chosen, is_option(x, text, reading), !number & is.na(word))
  number[option] <- FALSE
  values <- unname(words)[word]
  digits <- if (reading$dec == ",") sub(",", ".", text[number], fixed = TRUE) else text[number]
  values[number] <- recode_numbers(as.double(digits), reading)
  list(
    value = if (any(option)) replace_values(values, option, word_values(x[option])) else values,
    bad = !number & is.na(word) & is.null(option)
  )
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
